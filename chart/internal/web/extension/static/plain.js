// Says whether a figure is plain data, which an untrusted notebook may draw. ECharts
// options can hold code, markup and addresses, so a plain figure has only the keys
// that package web writes, each with a value that can be none of those. Free text
// is allowed only where it is drawn on a canvas or put in a text node.
self.rdlabPlain2 ??= (() => {
  const number = Number.isFinite, flag = (v) => typeof v === "boolean", text = (v) => typeof v === "string";
  const upTo = (limit) => (v) => number(v) && v >= 0 && v <= limit;
  const oneOf = (...values) => (v) => values.includes(v);
  const color = (v) => text(v) && /^(#[0-9a-f]{6}|currentColor|Canvas)$/i.test(v);
  const list = (item) => (v) => Array.isArray(v) && v.every((e) => e === null || item(e));
  const record = (fields) => (v) =>
    typeof v === "object" && !Array.isArray(v) && Object.entries(v).every(([key, e]) => Object.hasOwn(fields, key) && (e === null || fields[key](e)));

  const pixels = upTo(50000), rows = list(list(number)), shown = record({ show: flag });
  const optionAxis = record({
    type: oneOf("value", "log"), name: text, nameGap: number, nameLocation: oneOf("middle"), min: number, max: number,
    splitLine: shown, axisLabel: record({ showMinLabel: flag, showMaxLabel: flag }),
  });
  const series = record({
    type: oneOf("line", "scatter", "custom", "surface"), id: text, name: text, data: rows, renderItem: oneOf("raster", "band", "bars"),
    showSymbol: flag, symbol: oneOf("circle"), symbolSize: number, coordinateSystem: oneOf("cartesian3D"), shading: oneOf("lambert"),
    itemStyle: record({ color, borderColor: color, borderWidth: number, opacity: number }),
    lineStyle: record({ color, width: number, opacity: number, type: oneOf("solid", "dashed", "dotted") }),
  });
  const option = record({
    animation: flag, color: list(color), title: record({}), toolbox: record({}), legend: shown,
    tooltip: record({ show: flag, trigger: oneOf("axis", "item") }), series: list(series),
    xAxis: list(optionAxis), yAxis: list(optionAxis), xAxis3D: optionAxis, yAxis3D: optionAxis, zAxis3D: optionAxis,
    grid3D: record({ boxWidth: number, boxDepth: number, boxHeight: number }),
    visualMap: list(record({ show: flag, calculable: flag, inRange: record({ color: list(color) }) })),
  });
  const axis = record({ Label: text, Log: flag, Min: number, Max: number, Symmetric: flag, Ticks: list(record({ Value: number, Label: text })) });
  const raster = record({ Width: upTo(1000), Height: upTo(1000), Offset: number, Steps: number });
  const panel = record({
    Title: text, Option: option, X: axis, Y: axis, Z: axis, Palette: list(color), Aspect: number, Surface: flag,
    Margin: record({ Left: pixels, Right: pixels, Top: pixels, Bottom: pixels }), Frames: list(record({ Series: list(rows), Raster: raster })),
  });
  const figure = record({
    Title: text, Summary: text, Notes: list(text), Warnings: list(text), Scripts: list(oneOf("echarts", "echarts-gl")),
    Width: pixels, Height: pixels, Columns: number, Sliders: list(record({ Name: text, Labels: list(text), Start: number })),
    Panels: list(panel), Pictures: record({ light: text, dark: text }), // an SVG in an <img> runs and fetches nothing
  });
  // A panel without frames is a custom chart, whose tooltip is ECharts' own markup.
  return (spec) => figure(spec) && (spec.Panels ?? []).every((p) => p?.Frames?.length > 0);
})();
