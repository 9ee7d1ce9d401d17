// Draws the figures that package web packs: one ECharts instance a panel, under
// a shared title, legend and sliders.
self.rdlabCharts2 ??= (() => {
  const { library, unpack, levelsOf } = self.rdlabUnpack2;
  const { number, element, typeset, richText, legendEntry, sliderRow } = self.rdlabElements2;
  const themes = {
    light: { paper: "#ffffff", ink: "#1f2328", muted: "#59636e", grid: "#e6e9ed", warning: "#fff0d1", accent: "#1a80c4" },
    dark: { paper: "#111111", ink: "#e6e9ed", muted: "#a3abb5", grid: "#30343a", warning: "#4a340c", accent: "#56b4e9" },
  };
  const fontFamily = '"Liberation Sans", Arial, Helvetica, sans-serif';

  // Panels

  const scaled = (axis, v) => (axis.Log ? Math.log10(v) : v);
  const fractionOf = (axis, v) => (scaled(axis, v) - scaled(axis, axis.Min)) / (scaled(axis, axis.Max) - scaled(axis, axis.Min));
  const valueAt = (axis, f) => (axis.Log ? axis.Min ** (1 - f) * axis.Max ** f : axis.Min + f * (axis.Max - axis.Min));

  function echartsTheme({ paper, ink, muted, grid }) {
    const line = (color) => ({ show: true, lineStyle: { color } });
    const axis = {
      axisLine: { ...line(muted), onZero: false }, axisTick: { ...line(muted), length: 4 }, splitLine: line(grid),
      axisLabel: { color: muted, fontFamily }, nameTextStyle: { color: ink, fontSize: 13, fontFamily },
    };
    return {
      textStyle: { fontFamily }, title: { textStyle: { color: ink } }, legend: { textStyle: { color: ink } },
      valueAxis: axis, logAxis: axis, categoryAxis: axis,
      tooltip: { backgroundColor: paper, borderColor: grid, padding: [5, 8], confine: true, textStyle: { color: ink, fontSize: 12 } },
    };
  }

  // revive copies an option, with the theme's colours and with go-echarts' callbacks as functions.
  function revive(option, theme) {
    return JSON.parse(JSON.stringify(option), (key, value) => {
      if (/color$/i.test(key)) value = { currentColor: theme.ink, Canvas: theme.paper }[value] ?? value;
      const callback = /^(formatter|valueFormatter|renderItem|symbolSize|position|color)$/.test(key) && /^__f__([^]*)__f__$/.exec(value);
      return callback ? new Function(`return ${callback[1]}`)() : value;
    });
  }

  // logTicks returns round values, for a log axis of any length. ECharts has only powers of ten.
  function logTicks(axis) {
    const decades = Math.log10(axis.Max / axis.Min), digits = Math.max(1, Math.ceil(0.9 - Math.log10(decades)));
    const round = (v) => (decades > 4 ? +`1e${Math.round(Math.log10(v))}` : +v.toPrecision(digits));
    return [...new Set([0.1, 0.3, 0.5, 0.7, 0.9].map((f) => round(valueAt(axis, f))))].filter((v) => v >= axis.Min && v <= axis.Max);
  }

  // ticksOption shows the figure's own ticks, or others while zoomed in.
  function ticksOption(axis, zoomed) {
    const ticks = zoomed ? [] : axis.Ticks ?? [];
    const customValues = !zoomed ? ticks.map((t) => Math.min(Math.max(t.Value, axis.Min), axis.Max)) : axis.Log ? logTicks(axis) : null;
    const ends = Boolean(customValues);
    const formatter = (v) => {
      const label = ticks[customValues?.indexOf(v)]?.Label ?? number(v, 10);
      return /[{}]/.test(label) ? label.replaceAll("|", "\u200b|") : richText(label);
    };
    const rich = { base: { fontSize: 12, fontFamily }, power: { fontSize: 9, fontFamily, padding: [0, 0, 7, 0] } };
    return { axisTick: { customValues }, axisLabel: { customValues, formatter, rich, showMinLabel: ends, showMaxLabel: ends } };
  }

  function paint(levels, { Width, Height }, palette) {
    const canvas = Object.assign(document.createElement("canvas"), { width: Width, height: Height });
    const context = canvas.getContext("2d"), image = context.createImageData(Width, Height);
    const stops = palette.map((hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16)));
    levels.forEach((f, n) => {
      if (Number.isNaN(f)) return;
      const dot = 4 * ((Height - 1 - Math.floor(n / Width)) * Width + (n % Width));
      const position = f * (stops.length - 1), i = Math.min(Math.floor(position), stops.length - 2);
      for (let c = 0; c < 3; c++) image.data[dot + c] = stops[i][c] + (position - i) * (stops[i + 1][c] - stops[i][c]);
      image.data[dot + 3] = 255;
    });
    context.putImageData(image, 0, 0);
    Object.assign(context, { globalCompositeOperation: "destination-over", fillStyle: "#8a8f98" }).fillRect(0, 0, Width, Height);
    return canvas;
  }

  function colorBar({ Z, Palette }) {
    const labels = (Z.Ticks ?? []).map((t) =>
      element("div", `position:absolute;left:12px;bottom:${100 * fractionOf(Z, t.Value)}%;transform:translateY(50%);color:var(--muted)`, "- ", typeset(t.Label)));
    const name = element("div", "position:absolute;bottom:100%;padding-bottom:6px;font-size:13px", typeset(Z.Label));
    return element("div", `position:absolute;width:12px;white-space:nowrap;background:linear-gradient(to top,${Palette})`, name, labels);
  }

  class Panel {
    constructor(echarts, figure, spec, theme) {
      Object.assign(this, { figure, spec, theme, option: revive(spec.Option, theme), hidden: new Set() });
      this.host = element("div", "position:absolute;inset:0");
      this.title = element("div", "position:absolute;top:4px;font-size:13px;font-weight:700;text-align:center;white-space:nowrap;overflow:hidden;text-overflow:ellipsis", typeset(spec.Title));
      this.node = element("div", "position:relative;min-width:0", this.host, this.title);
      this.chart = echarts.init(this.host, echartsTheme(theme), { width: 300, height: figure.Height });
      // ECharts swallows the wheel wherever it may zoom, which would trap the page's scrolling.
      this.host.addEventListener("wheel", (e) => e.ctrlKey || e.stopPropagation(), { capture: true, passive: true });
      if (spec.Surface) this.dressSurface();
      else if (spec.Frames) this.dressPlane();
    }

    dressPlane() {
      const { spec, option } = this;
      const items = {
        raster: (_, api) => {
          const [[left, top], [right, bottom]] = [api.coord([spec.X.Min, spec.Y.Max]), api.coord([spec.X.Max, spec.Y.Min])];
          // The nodes are the centres of the canvas's dots, so it overhangs by half a dot.
          const dx = (right - left) / (this.image.width - 1), dy = (bottom - top) / (this.image.height - 1);
          const style = { image: this.image, x: left - dx / 2, y: top - dy / 2, width: right - left + dx, height: bottom - top + dy };
          return { type: "image", silent: true, style };
        },
        band: ({ seriesIndex }, api) => {
          const pieces = [[]];
          for (const row of this.frame.Series[seriesIndex]) row.includes(null) ? pieces.push([]) : pieces.at(-1).push(row);
          const outline = (rows) => [...rows.map(([x, low]) => api.coord([x, low])), ...rows.map(([x, , high]) => api.coord([x, high])).reverse()];
          const style = { fill: api.visual("color"), opacity: 0.2 };
          return { type: "group", silent: true, children: pieces.map((rows) => ({ type: "polygon", shape: { points: outline(rows) }, style })) };
        },
        bars: ({ seriesIndex }, api) => {
          const style = { stroke: api.visual("color"), lineWidth: 1.2 };
          const bar = ([x, low, high]) => ({ type: "polyline", shape: { points: [api.coord([x, low]), api.coord([x, high])] }, style });
          return { type: "group", silent: true, children: this.frame.Series[seriesIndex].filter((row) => !row.includes(null)).map(bar) };
        },
      };
      for (const series of option.series ?? []) {
        if (series.type === "custom" && items[series.renderItem]) {
          Object.assign(series, { renderItem: items[series.renderItem], clip: true, z: 1, tooltip: { show: false } });
        } else if (series.id?.startsWith("guide")) {
          Object.assign(series, { silent: true, tooltip: { show: false } });
        }
        series.z ??= series.type === "scatter" ? 4 : series.lineStyle?.opacity < 1 ? 2 : 3;
        if (series.lineStyle?.type === "dashed") series.lineStyle.type = [6, 5];
        series.emphasis ??= { disabled: true };
      }
      if (!spec.Option.dataZoom) this.enableZoom();
      const raster = spec.Frames[0].Raster;
      if (raster) this.node.append((this.bar = colorBar(spec)));
      // A formatter of the user's own keeps ECharts' tooltip.
      if (raster || (option.tooltip.show !== false && !option.tooltip.formatter)) this.enableProbe(raster ? this.readRaster : this.readSeries);
    }

    enableZoom() {
      const { spec, option, chart } = this, axes = [spec.X, spec.Y], given = [option.xAxis[0], option.yAxis[0]];
      const whole = [axes.map((a, k) => given[k].min ?? a.Min), axes.map((a, k) => given[k].max ?? a.Max)];
      self.rdlabPointer2.zoomable(chart, this.host, whole, (part) => {
        const [xAxis, yAxis] = axes.map((axis, k) => {
          const [min, max] = [part[0][k], part[1][k]];
          return { min, max, ...ticksOption({ ...axis, Min: min, Max: max }, part !== whole) };
        });
        chart.setOption({ xAxis, yAxis });
        this.hideProbe();
        // Until someone zooms, a drag is left to scroll the page on a touch screen.
        this.host.style.touchAction = part === whole ? "" : "none";
      });
    }

    // enableProbe shows beside the pointer what describe says of its place.
    enableProbe(describe) {
      this.option.tooltip = { show: false };
      this.marks = element("div", "position:absolute;inset:0;overflow:hidden;pointer-events:none");
      this.probe = element("div", "position:absolute;display:none;pointer-events:none;white-space:nowrap;padding:4px 8px;border-radius:4px;background:var(--paper);border:1px solid var(--grid);z-index:1");
      this.node.append(this.marks, this.probe);
      this.host.addEventListener("mouseleave", () => this.hideProbe());
      this.host.addEventListener("mousemove", ({ offsetX: left, offsetY: top }) => {
        this.hideProbe();
        const content = this.chart.containPixel("grid", [left, top]) ? describe.call(this, left, top) : [];
        if (!content.length) return;
        const { probe, node } = this;
        probe.replaceChildren(...content);
        probe.style.display = "";
        const before = (position, size, room) => Math.max(0, position + 14 + size > room ? position - 14 - size : position + 14) + "px";
        Object.assign(probe.style, { left: before(left, probe.offsetWidth, node.clientWidth), top: before(top, probe.offsetHeight, node.clientHeight) });
      });
    }

    hideProbe() {
      if (!this.probe) return;
      this.probe.style.display = "none";
      this.marks.replaceChildren();
    }

    // readSeries lists the series at the point that is nearest to the pointer, and marks them.
    readSeries(left, top) {
      const { spec: { X, Y }, chart } = this;
      const all = (this.option.series ?? []).flatMap((s, i) => {
        if (!["line", "scatter"].includes(s.type) || s.silent || this.hidden.has(s.name)) return [];
        const data = (this.data[i] ?? s.data ?? []).map((d) => d?.value ?? d).filter(Array.isArray);
        const color = s.itemStyle?.borderColor ?? s.itemStyle?.color ?? "var(--muted)";
        return { name: s.name || Y.Label || "y", color, data, joined: s.type === "line", marked: s.showSymbol };
      });
      const grid = chart.getModel().getComponent("grid").coordinateSystem.getCartesian(0, 0);
      const readings = self.rdlabPointer2.read(all, (value) => grid.dataToPoint(value), (at) => grid.pointToData(at), [left, top]);
      if (!readings.length) return [];
      const mark = ({ series, at }) => element("div", `position:absolute;left:${at[0] - 4}px;top:${at[1] - 4}px;width:8px;height:8px;border-radius:50%;background:${series.color};outline:1px solid var(--paper)`);
      this.marks.append(...readings.filter(({ at }) => grid.containPoint(at)).map(mark));
      // Points that are very far off the axis have been moved in. A chord holds to about a thousandth of the axis.
      const unit = 10 ** (Math.floor(Math.log10(Y.Max - Y.Min)) - 3);
      const between = (y) => "≈ " + (Y.Log ? number(y, 2) : number(Math.round(y / unit) * unit, 12));
      const text = ({ value: [, y], between: chord }) => (Math.abs(fractionOf(Y, y)) > 999 ? "off the scale" : chord ? between(y) : number(y));
      const row = (reading) => element("div", "", element("span", `color:${reading.series.color}`, "● "), typeset(`${reading.series.name}: ${text(reading)}`));
      return [...typeset(`${X.Label || "x"} = ${number(readings[0].value[0])}`), ...readings.map(row)];
    }

    // readRaster describes the node of the raster that is nearest to the pointer.
    readRaster(left, top) {
      const { X, Y, Z } = this.spec, { Width, Height, Steps } = this.frame.Raster;
      const [x, y] = this.chart.convertFromPixel("grid", [left, top]);
      const i = Math.round(fractionOf(X, x) * (Width - 1)), j = Math.round(fractionOf(Y, y) * (Height - 1));
      const f = this.levels[j * Width + i], step = Math.abs(valueAt(Z, f + 1 / Steps) - valueAt(Z, f));
      const unit = 10 ** Math.round(Math.log10(step) + 0.3); // no digit finer than the stored steps
      const relation = f === 1 ? "≥" : f === 0 ? "≤" : "≈";
      const where = `${X.Label || "x"} = ${number(valueAt(X, i / (Width - 1)), 4)}, ${Y.Label || "y"} = ${number(valueAt(Y, j / (Height - 1)), 4)}`;
      return typeset(`${where}: ${Z.Label} ${relation} ${number(Math.round(valueAt(Z, f) / unit) * unit, 10)}`);
    }

    toggle(name, on) {
      this.hidden[on ? "delete" : "add"](name);
      this.chart.dispatchAction({ type: on ? "legendSelect" : "legendUnSelect", name });
    }

    dressSurface() {
      const { spec, option, theme } = this;
      for (const [key, axis] of Object.entries({ xAxis3D: spec.X, yAxis3D: spec.Y, zAxis3D: spec.Z })) {
        // Without a line height, echarts-gl clips the tops of its labels.
        const text = (color, fontSize) => ({ color, fontSize, fontFamily, lineHeight: 20 });
        const near = (v) => axis.Ticks.some((t) => Math.abs(fractionOf(axis, t.Value) - fractionOf(axis, v)) < 1e-6);
        // An end is labelled if it is round, except where x would run into z.
        const hidden = (v) => (v === axis.Min && axis === spec.X) || ((v === axis.Min || v === axis.Max) && !near(v));
        const formatter = (v) => (hidden(v) ? " " : number(v, 4));
        Object.assign(option[key], { nameGap: 26, nameTextStyle: text(theme.ink, 14), axisLabel: { formatter, textStyle: text(theme.muted, 12) } });
      }
      const line = (color) => ({ lineStyle: { color, width: 1 } });
      Object.assign(option.grid3D, {
        top: -14, axisLine: line(theme.muted), axisTick: line(theme.muted), splitLine: line(theme.grid), axisPointer: { show: false },
        viewControl: { alpha: 24, beta: 34, ...option.grid3D.viewControl },
        light: { main: { intensity: 0.35, alpha: 55, beta: 20 }, ambient: { intensity: 0.75 } },
      });
      Object.assign(option.visualMap[0], { min: spec.Z.Min, max: spec.Z.Max, dimension: 2 });
      option.series[0].wireframe = { show: false };
      option.tooltip.formatter ??= ({ value }) =>
        element("div", "", typeset([spec.X, spec.Y, spec.Z].map((axis, k) => `${axis.Label} = ${number(value[k], 4)}`).join(", ")));
    }

    resize(width) {
      const { Margin: m, Aspect, Surface, Frames } = this.spec;
      let height = this.figure.Height, area = { left: m.Left, top: m.Top, width: width - m.Left - m.Right, height: height - m.Top - m.Bottom };
      if (Aspect && !Surface) {
        const fitted = Math.min(area.width, area.height / Aspect);
        area = { left: area.left + (area.width - fitted) / 2, top: m.Top, width: fitted, height: fitted * Aspect };
        height = area.height + m.Top + m.Bottom;
      }
      const place = (node, box) => node && Object.entries(box).forEach(([side, v]) => (node.style[side] = v + "px"));
      place(this.node, { height });
      place(this.title, Surface ? { left: 0, width } : { left: area.left, width: area.width });
      place(this.bar, { left: area.left + area.width + 12, top: area.top, height: area.height });
      this.chart.resize({ width, height });
      // The camera fits the height, so in a narrow panel it has to step back.
      if (Surface) this.chart.setOption({ grid3D: { viewControl: { distance: 215 * Math.max(1, (1.2 * height) / width) } } });
      if (Frames && !Surface && !this.spec.Option.grid) this.chart.setOption({ grid: area });
    }

    show(index) {
      const { spec, chart, option } = this, frame = spec.Frames?.[index % spec.Frames.length], first = !this.drawn;
      if (!first && frame === this.frame) return;
      Object.assign(this, { frame, drawn: true });
      const update = { series: (frame?.Series ?? []).map((data, i) => (option.series[i]?.type === "custom" ? { data: [[spec.X.Min, spec.Y.Min]] } : data ? { data } : {})) };
      if (frame?.Raster) {
        const { Width, Height } = frame.Raster;
        this.levels = levelsOf(frame.Raster, this.figure.bytes);
        if (spec.Surface) {
          const node = (f, n) => [valueAt(spec.X, (n % Width) / (Width - 1)), valueAt(spec.Y, Math.floor(n / Width) / (Height - 1)), valueAt(spec.Z, f)];
          update.series[0] = { data: Array.from(this.levels, node), dataShape: [Height, Width] };
        } else {
          this.image = paint(this.levels, frame.Raster, spec.Palette);
        }
      }
      this.data = update.series.map((series, i) => series.data ?? option.series[i]?.data);
      this.hideProbe();
      if (!first) return chart.setOption(update);
      update.series.forEach((series, i) => option.series[i] && Object.assign(option.series[i], series));
      chart.setOption(option);
      if (frame && !spec.Surface) chart.setOption({ xAxis: ticksOption(spec.X, false), yAxis: ticksOption(spec.Y, false) });
    }
  }

  // Figures

  // build returns the figure's element, and its panels.
  function build(echarts, figure, themeName) {
    const theme = themes[themeName], colors = Object.entries(theme).map(([name, color]) => `--${name}:${color}`).join(";");
    const view = element("div", `${colors};color-scheme:${themeName};max-width:${figure.Width}px;font:12px/1.4 ${fontFamily};color:var(--ink);text-align:left`);
    if (figure.Pictures) {
      const src = "data:image/svg+xml," + encodeURIComponent(figure.Pictures[themeName]);
      view.append(Object.assign(element("img", "width:100%;background:none"), { src, alt: figure.Summary }));
      return { view, panels: [] };
    }
    // JupyterLab would take these keys for its own commands, such as folding a section.
    view.addEventListener("keydown", (event) => {
      const own = event.target.type === "range" ? /^(Arrow|Page|Home$|End$)/ : /^(Enter| )$/;
      if (own.test(event.key) && !(event.shiftKey || event.ctrlKey || event.altKey || event.metaKey)) event.stopPropagation();
    });
    const panels = figure.Panels.map((spec) => new Panel(echarts, figure, spec, theme));
    const show = () => panels.forEach((p) => p.show(figure.Sliders.reduce((index, s) => index * s.Labels.length + s.Start, 0)));
    const named = new Map();
    for (const s of panels.flatMap((p) => (p.spec.Frames && p.option.series) || [])) {
      if (s.name && s.type !== "custom" && !named.has(s.name)) named.set(s.name, s);
    }
    const toggle = (name) => (on) => panels.forEach((p) => p.toggle(name, on));
    const row = (style, text) => (text ? [element("div", "margin:4px 12px;" + style, typeset(text))] : []);
    const labelLength = Math.max(...figure.Sliders.flatMap((s) => s.Labels.map((label) => label.length)));
    const grid = element("div", "display:grid", panels.map((p) => p.node));
    view.append(
      ...row("font-size:15px;font-weight:700", figure.Title),
      ...row("color:var(--muted)", figure.Notes.join("; ")),
      ...figure.Warnings.flatMap((text) => row("padding:3px 8px;background:var(--warning);border-left:3px solid #d97706", text)),
      element("div", "display:flex;flex-wrap:wrap;justify-content:center;gap:2px 18px;margin:4px 12px 0", [...named].map(([name, s]) => legendEntry(s, toggle(name)))),
      grid,
      ...figure.Sliders.map((slider) => sliderRow(slider, labelLength, show)),
    );
    show();
    return { view, panels, grid };
  }

  // Every front end sets the colour of its text, so light text means a dark theme.
  function themeOf(node) {
    const [r, g, b] = getComputedStyle(node).color.match(/[\d.]+/g);
    return 0.3 * r + 0.6 * g + 0.1 * b > 140 ? "dark" : "light";
  }

  const watching = new Set();
  const refreshAll = () => watching.forEach((refresh) => refresh());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refreshAll);
  // JupyterLab marks the body before the new theme's style sheet has loaded.
  document.addEventListener("load", (event) => event.target instanceof HTMLLinkElement && refreshAll(), true);
  for (const node of [document.documentElement, document.body]) {
    new MutationObserver(() => requestAnimationFrame(refreshAll)).observe(node, { attributes: true });
  }

  let webgl;

  // mount replaces the picture in root by the figure, whenever root has a width.
  // locate gives a library by name, as a URL or in base64. allowed says whether the figure may be drawn.
  async function mount(root, packed, locate, allowed = () => true) {
    root.dataset.state = "waiting";
    root.querySelector(".rdlab-still")?.remove();
    const [spec, bytes] = await unpack(packed), figure = { ...spec, bytes }, picture = [...root.childNodes];
    const keepPicture = (advice) => {
      root.append(element("div", "font-size:12px;opacity:0.7", advice));
      root.dataset.state = "picture";
    };
    if (!allowed(spec)) return keepPicture("This chart has options of its own, which could hold code. To make it live, run its cell again or trust the notebook.");
    let echarts, shown;
    if (figure.Scripts.includes("echarts")) echarts = await library("echarts", locate);
    if (figure.Scripts.includes("echarts-gl")) {
      if (!(webgl ??= !!document.createElement("canvas").getContext("webgl"))) return keepPicture("A still picture. To turn it, use a browser with WebGL.");
      await library("echarts-gl", locate, echarts);
    }
    const refresh = () => {
      const width = Math.min(root.clientWidth, figure.Width), theme = root.isConnected && themeOf(root);
      if (shown && shown.theme !== theme) {
        shown.panels.forEach((p) => p.chart.dispose());
        root.replaceChildren(...picture);
        watching.delete(refresh);
        shown = null;
      }
      if (!width || shown?.width === width) return;
      if (!shown) {
        shown = { theme, ...build(echarts, figure, theme) };
        root.replaceChildren(shown.view);
        watching.add(refresh);
      }
      const columns = Math.max(1, Math.min(figure.Columns, Math.floor(width / 260)));
      shown.width = width;
      shown.grid?.style.setProperty("grid-template-columns", `repeat(${columns},1fr)`);
      shown.panels.forEach((p) => p.resize(Math.floor(width / columns)));
      root.rdlabCharts = shown.panels.map((p) => p.chart);
      Object.assign(root.dataset, { state: "ready", theme });
    };
    // Resizing inside the observer's own callback would be reported as a loop.
    new ResizeObserver(() => setTimeout(refresh)).observe(root);
  }

  const embedded = (name) => self.rdlabScripts1[name];
  return {
    mount,
    mountAll(allowed) {
      document.querySelectorAll(".rdlab-chart[data-figure]:not([data-state])").forEach((root) => mount(root, root.dataset.figure, embedded, allowed));
    },
    async typesetAll() {
      const katex = await library("katex", embedded);
      for (const node of document.querySelectorAll(".tex")) {
        katex.render(node.textContent, node, { displayMode: node.tagName === "DIV", throwOnError: false, strict: false });
      }
    },
  };
})();
