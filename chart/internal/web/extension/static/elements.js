// The parts of a chart that are HTML: text, legend entries and sliders. Users' text
// reaches the page only as text nodes.
self.rdlabElements2 ??= (() => {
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
      timer = playing && setTimeout(move, Math.min(Math.max(3500 / input.max, 80), 500), position + 1, true);
      refresh();
      changed();
    };
    input.oninput = () => move(+input.value, false);
    button.onclick = () => (timer ? move(slider.Start, false) : move(slider.Start % +input.max, true));
    refresh();
    return element("div", "display:flex;align-items:center;gap:10px;padding:2px 12px 4px", button, input, output);
  }

  return { number, element, typeset, richText, legendEntry, sliderRow };
})();
