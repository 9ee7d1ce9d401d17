// Draws the figures that package web packs: one ECharts instance a panel, under
// a shared title, legend and sliders. Users' text reaches the page only as text nodes.
self.rdlabCharts1 ??= (() => {
  const themes = {
    light: { paper: "#ffffff", ink: "#1f2328", muted: "#59636e", grid: "#e6e9ed", warning: "#fff0d1", accent: "#1a80c4" },
    dark: { paper: "#111111", ink: "#e6e9ed", muted: "#a3abb5", grid: "#30343a", warning: "#4a340c", accent: "#56b4e9" },
  };
  const fontFamily = '"Liberation Sans", Arial, Helvetica, sans-serif';

  // Unpacking

  const bytesOf = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));
  async function gunzip(source) {
    const stream = source instanceof URL ? (await fetch(source)).body : new Blob([bytesOf(source)]).stream();
    return new Response(stream.pipeThrough(new DecompressionStream("gzip")));
  }

  // Libraries are evaluated once a page, as CommonJS modules, out of sight of require.js.
  const libraries = {};
  function library(name, locate, dependency) {
    return (libraries[name] ??= (async () => {
      const module = { exports: {} };
      const source = await (await gunzip(locate(name))).text();
      new Function("module", "exports", "require", "define", source)(module, module.exports, () => dependency);
      return module.exports;
    })());
  }

  // A packed figure is a line of JSON, then the rasters.
  async function unpack(packed) {
    const bytes = new Uint8Array(await (await gunzip(packed)).arrayBuffer());
    const end = bytes.indexOf(10);
    return { ...JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes: bytes.subarray(end + 1) };
  }

  // The inverse of appendRaster. Levels are fractions of the z axis, from the bottom row.
  function levelsOf({ Width, Height, Offset, Steps }, bytes) {
    const n = Width * Height, codes = new Uint16Array(n);
    for (let i = 0; i < n; i++) {
      const zigzag = bytes[Offset + i] | (bytes[Offset + n + i] << 8);
      const guess = (codes[i - 1] ?? 0) + (codes[i - Width] ?? 0) - (codes[i - Width - 1] ?? 0);
      codes[i] = guess + ((zigzag >>> 1) ^ -(zigzag & 1));
    }
    return Float32Array.from(codes, (code) => (code ? (code - 1) / Steps : NaN));
  }

  // Text

  const raised = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻", level = "0123456789−";
  const translate = (text, from, to) => [...text].map((c) => to[from.indexOf(c)] ?? c).join("");
  const splitPowers = (text) => text.split(/([⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)/);

  function number(value, digits = 6) {
    if (!Number.isFinite(value)) return "no value";
    const size = Math.abs(value);
    if (size === 0 || (size >= 1e-3 && size < 1e5)) return String(+value.toPrecision(digits)).replace("-", "−");
    const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
    return `${+mantissa}×10${translate(String(+exponent).replace("-", "−"), level, raised)}`
      .replace(/^(-?)1×/, "$1").replace("-", "−");
  }

  function element(tag, style, ...children) {
    const node = document.createElement(tag);
    node.style.cssText = style;
    node.append(...children.flat());
    return node;
  }

  // Few fonts have all the superscript digits, so they are raised by hand.
  const typeset = (text) =>
    splitPowers(text).map((part, i) => (i % 2 ? element("sup", "font-size:75%;line-height:0", translate(part, raised, level)) : part));
  const richText = (text) => splitPowers(text).map((part, i) => (i % 2 ? `{power|${translate(part, raised, level)}}` : `{base|${part}}`)).join("");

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

  // ticksOption shows the figure's own ticks, or ECharts' while zoomed in.
  function ticksOption(axis, zoomed) {
    const ticks = zoomed ? [] : axis.Ticks ?? [];
    const customValues = zoomed ? null : ticks.map((t) => Math.min(Math.max(t.Value, axis.Min), axis.Max));
    const formatter = (v) => {
      const label = ticks[customValues?.indexOf(v)]?.Label ?? number(v, 10);
      return /[{}]/.test(label) ? label.replaceAll("|", "\u200b|") : richText(label);
    };
    const rich = { base: { fontSize: 12, fontFamily }, power: { fontSize: 9, fontFamily, padding: [0, 0, 7, 0] } };
    return { axisTick: { customValues }, axisLabel: { customValues, formatter, rich, showMinLabel: !zoomed, showMaxLabel: !zoomed } };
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
      Object.assign(this, { figure, spec, theme, option: revive(spec.Option, theme) });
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
      const { spec, option, chart } = this;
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
      // Points that are very far off the axis have been moved in.
      const reading = (y) => (Math.abs(fractionOf(spec.Y, y)) > 999 ? "off the scale" : number(y));
      option.tooltip.formatter ??= (hits) => {
        hits = [hits].flat().filter((hit) => hit.value[1] != null);
        const row = (hit) => element("div", "", element("span", `color:${hit.color}`, "● "), typeset(`${hit.seriesName.includes("\0") ? spec.Y.Label || "y" : hit.seriesName}: ${reading(hit.value[1])}`));
        return hits.length ? element("div", "", typeset(`${spec.X.Label || "x"} = ${number(hits[0].value[0])}`), hits.map(row)) : "";
      };
      option.dataZoom ??= ["xAxisIndex", "yAxisIndex"].map((index) => ({ type: "inside", [index]: 0, filterMode: "none", disabled: true }));
      if (!spec.Option.dataZoom) {
        const enable = (event) => {
          if (!event.ctrlKey || this.zooms) return;
          this.zooms = true;
          chart.setOption({ dataZoom: [{ disabled: false }, { disabled: false }] });
        };
        // Until someone zooms, a drag is left to scroll the page on a touch screen.
        this.host.addEventListener("wheel", enable, { capture: true, passive: true });
      }
      chart.on("datazoom", () => this.setTicks(chart.getOption().dataZoom.some((z) => z.start > 0 || z.end < 100)));
      this.host.addEventListener("dblclick", () => chart.dispatchAction({ type: "dataZoom", start: 0, end: 100 }));
      if (spec.Frames[0].Raster) {
        this.bar = colorBar(spec);
        this.probe = element("div", "position:absolute;display:none;pointer-events:none;white-space:nowrap;padding:4px 8px;border-radius:4px;background:var(--paper);border:1px solid var(--grid);z-index:1");
        this.node.append(this.bar, this.probe);
        this.host.addEventListener("mousemove", (e) => this.readOut(e.offsetX, e.offsetY));
        this.host.addEventListener("mouseleave", () => (this.probe.style.display = "none"));
      }
    }

    setTicks(zoomed) {
      this.chart.setOption({ xAxis: ticksOption(this.spec.X, zoomed), yAxis: ticksOption(this.spec.Y, zoomed) });
    }

    // readOut shows the node of the raster that is nearest to the pointer.
    readOut(left, top) {
      const { X, Y, Z } = this.spec, { Width, Height, Steps } = this.frame.Raster;
      this.probe.style.display = this.chart.containPixel("grid", [left, top]) ? "" : "none";
      const [x, y] = this.chart.convertFromPixel("grid", [left, top]);
      const i = Math.round(fractionOf(X, x) * (Width - 1)), j = Math.round(fractionOf(Y, y) * (Height - 1));
      const f = this.levels[j * Width + i], step = Math.abs(valueAt(Z, f + 1 / Steps) - valueAt(Z, f));
      const unit = 10 ** Math.round(Math.log10(step) + 0.3); // no digit finer than the stored steps
      const relation = f === 1 ? "≥" : f === 0 ? "≤" : "≈";
      const where = `${X.Label || "x"} = ${number(valueAt(X, i / (Width - 1)), 4)}, ${Y.Label || "y"} = ${number(valueAt(Y, j / (Height - 1)), 4)}`;
      this.probe.replaceChildren(...typeset(`${where}: ${Z.Label} ${relation} ${number(Math.round(valueAt(Z, f) / unit) * unit, 10)}`));
      this.probe.style.left = Math.max(0, Math.min(left + 12, this.node.clientWidth - this.probe.offsetWidth)) + "px";
      this.probe.style.top = top + 16 + "px";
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
      if (!first) return chart.setOption(update);
      update.series.forEach((series, i) => option.series[i] && Object.assign(option.series[i], series));
      chart.setOption(option);
      if (frame && !spec.Surface) this.setTicks(false);
    }
  }

  // Figures

  function legendEntry(series, toggle) {
    const { color, borderColor } = series.itemStyle ?? {}, line = series.lineStyle ?? { width: 2 };
    const ink = borderColor ?? color ?? "var(--muted)", dash = Array.isArray(line.type) ? "dashed" : line.type || "solid";
    const dot = series.showSymbol || series.type === "scatter"
      ? element("span", `position:absolute;left:8px;top:${series.type === "scatter" ? -4 : -5}px;box-sizing:border-box;width:8px;height:8px;border-radius:50%;background:${color};border:1.5px solid ${ink}`) : [];
    const sample = element("span", `position:relative;width:24px;opacity:${line.opacity ?? 1};${series.type === "scatter" ? "" : `border-top:${Math.ceil(line.width)}px ${dash} ${ink}`}`, dot);
    const button = element("button", "all:unset;cursor:pointer;display:inline-flex;align-items:center;gap:6px;font-size:13px;outline:revert", sample, element("span", "", typeset(series.name)));
    button.ariaPressed = "true";
    button.onclick = () => {
      const on = button.ariaPressed !== "true";
      button.ariaPressed = String(on);
      button.style.opacity = on ? 1 : 0.35;
      toggle(on);
    };
    return button;
  }

  function sliderRow(slider, labelLength, changed) {
    const input = Object.assign(element("input", "flex:1;min-width:0;accent-color:var(--accent)"), { type: "range", max: slider.Labels.length - 1, ariaLabel: slider.Name });
    const output = element("output", `min-width:${labelLength}ch;font-size:13px;white-space:nowrap;padding:0`);
    const button = element("button", "all:unset;cursor:pointer;width:26px;height:22px;display:grid;place-items:center;border:1px solid var(--grid);border-radius:4px;outline:revert");
    let timer;
    const refresh = () => {
      input.value = slider.Start;
      output.replaceChildren(...typeset(slider.Labels[slider.Start]));
      button.ariaLabel = timer ? "Pause" : "Play";
      const shape = timer ? "0 0,35% 0,35% 100%,65% 100%,65% 0,100% 0,100% 100%,0 100%" : "10% 0,100% 50%,10% 100%";
      button.replaceChildren(element("span", `width:10px;height:11px;background:var(--ink);clip-path:polygon(${shape})`));
    };
    const move = (position, playing) => {
      clearTimeout(timer);
      slider.Start = position;
      playing &&= position < +input.max && input.isConnected;
      timer = playing && setTimeout(move, Math.min(3500 / input.max, 500), position + 1, true);
      refresh();
      changed();
    };
    input.oninput = () => move(+input.value, false);
    button.onclick = () => (timer ? move(slider.Start, false) : move(slider.Start % +input.max, true));
    refresh();
    return element("div", "display:flex;align-items:center;gap:10px;padding:2px 12px 4px", button, input, output);
  }

  // build returns the figure's element, and its panels.
  function build(echarts, figure, themeName) {
    const theme = themes[themeName], colors = Object.entries(theme).map(([name, color]) => `--${name}:${color}`).join(";");
    const view = element("div", `${colors};color-scheme:${themeName};max-width:${figure.Width}px;font:12px/1.4 ${fontFamily};color:var(--ink);text-align:left`);
    if (figure.Pictures) {
      const src = "data:image/svg+xml," + encodeURIComponent(figure.Pictures[themeName]);
      view.append(Object.assign(element("img", "width:100%;background:none"), { src, alt: figure.Summary }));
      return { view, panels: [] };
    }
    const panels = figure.Panels.map((spec) => new Panel(echarts, figure, spec, theme));
    const show = () => panels.forEach((p) => p.show(figure.Sliders.reduce((index, s) => index * s.Labels.length + s.Start, 0)));
    const named = new Map();
    for (const s of panels.flatMap((p) => (p.spec.Frames && p.option.series) || [])) {
      if (s.name && s.type !== "custom" && !named.has(s.name)) named.set(s.name, s);
    }
    const toggle = (name) => (on) => panels.forEach((p) => p.chart.dispatchAction({ type: on ? "legendSelect" : "legendUnSelect", name }));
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

  // mount replaces the picture in root by the figure, whenever root has a width.
  // locate gives a library by name, as a URL or in base64.
  async function mount(root, packed, locate) {
    root.dataset.state = "waiting";
    const figure = await unpack(packed), picture = [...root.childNodes];
    let echarts, shown;
    if (figure.Scripts.includes("echarts")) echarts = await library("echarts", locate);
    if (figure.Scripts.includes("echarts-gl")) {
      if (!(libraries.webgl ??= !!document.createElement("canvas").getContext("webgl"))) return void (root.dataset.state = "picture");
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
    mountAll() {
      document.querySelectorAll(".rdlab-chart[data-figure]:not([data-state])").forEach((root) => mount(root, root.dataset.figure, embedded));
    },
    async typesetAll() {
      const katex = await library("katex", embedded);
      for (const node of document.querySelectorAll(".tex")) {
        katex.render(node.textContent, node, { displayMode: node.tagName === "DIV", throwOnError: false, strict: false });
      }
    },
  };
})();
