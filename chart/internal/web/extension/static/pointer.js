// What the pointer does on a flat panel: zooming, and reading series. ECharts' own
// zoom is linear even on a log axis, and its tooltip lists only the series that have
// a point at one x. Everything here is reckoned in pixels, which suits any axis.
self.rdlabPointer2 ??= (() => {
  const clamp = (v, low, high) => Math.min(Math.max(v, low), high);

  // The deepest zoom keeps a few of the digits that series are stored with.
  const maxZoom = 1e5;

  // zoomable lets Ctrl and the wheel zoom (a touchpad's pinch sends the same), a drag
  // pan, and a double click go back. whole holds the least and the greatest corner;
  // show gets those of the part to draw.
  function zoomable(chart, host, whole, show) {
    let part = whole;
    const pixel = (point) => chart.convertToPixel("grid", point);
    // move scales the view about a pixel and shifts it, staying within the whole.
    function move(about, scale, shift) {
      const [from, to] = part.map(pixel), [first, last] = whole.map(pixel);
      const spans = [0, 1].map((k) => {
        const fraction = (p) => (p - first[k]) / (last[k] - first[k]), old = fraction(to[k]) - fraction(from[k]);
        const size = clamp(old * scale, 1 / maxZoom, 1);
        const start = clamp(fraction(about[k] - shift[k] + ((from[k] - about[k]) * size) / old), 0, 1 - size);
        return { size, ends: [start, start + size].map((f) => first[k] + f * (last[k] - first[k])) };
      });
      const all = spans.every(({ size }) => size > 1 - 1e-9);
      part = all ? whole : [0, 1].map((end) => chart.convertFromPixel("grid", spans.map(({ ends }) => ends[end])));
      show(part);
    }
    host.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      move([event.offsetX, event.offsetY], Math.exp(clamp(pixels / 100, -0.25, 0.25)), [0, 0]);
    }, { passive: false });
    let last;
    host.addEventListener("pointermove", (event) => {
      const here = [event.offsetX, event.offsetY];
      if (last && event.buttons === 1 && part !== whole) move(here, 1, [here[0] - last[0], here[1] - last[1]]);
      last = here;
    });
    host.addEventListener("pointerdown", (event) => (last = [event.offsetX, event.offsetY]));
    host.addEventListener("dblclick", () => show((part = whole)));
  }

  // A dot within so many pixels is what the reader points at.
  const reach = 16;

  // read returns the readings for a pointer: those of every series at the x of the
  // nearest point. A curve is a line whose x increases; between its own points it is
  // read off the drawn chord. Other series are read only within reach.
  function read(all, toPixel, fromPixel, pointer) {
    const distance = ({ at }) => Math.hypot(at[0] - pointer[0], at[1] - pointer[1]);
    const least = (items, size) => items.reduce((best, item) => (!best || size(item) < size(best) ? item : best), null);
    const drawn = all.map((series) => {
      const points = series.data.map((value) => value.every(Number.isFinite) && { series, value, at: toPixel(value) });
      const kept = points.filter(Boolean);
      return { series, points, kept, curve: series.joined && kept.every((p, i) => !i || p.value[0] >= kept[i - 1].value[0]) };
    });
    const curves = drawn.filter((d) => d.curve);
    const dot = least(drawn.flatMap((d) => (d.curve && !d.series.marked ? [] : d.kept)), distance);
    const onCurve = least(curves.map((d) => least(d.kept, (p) => Math.abs(p.at[0] - pointer[0]))).filter(Boolean), distance);
    const anchor = dot && distance(dot) <= reach ? dot : onCurve;
    if (!anchor) return [];
    const [x] = anchor.value, [left] = anchor.at;
    return drawn.flatMap(({ series, points, kept, curve }) => {
      const own = least(kept.filter((p) => p.value[0] === x), distance);
      if (own || !curve) return own ?? [];
      const i = points.findIndex((p, i) => p && points[i - 1] && points[i - 1].value[0] < x && x < p.value[0]);
      if (i < 0) return [];
      const [a, b] = [points[i - 1].at, points[i].at], at = [left, a[1] + ((left - a[0]) / (b[0] - a[0])) * (b[1] - a[1])];
      return { series, at, value: [x, fromPixel(at)[1]], between: true };
    });
  }

  return { zoomable, read };
})();
