// A MIME renderer for JupyterLab, written as the module-federation container
// that JupyterLab loads, so that it needs no bundler.
(() => {
  const type = "application/vnd.rdlab.chart.v1";
  const here = document.currentScript.src;
  let shared, runtime;

  const loadRuntime = () =>
    (runtime ??= new Promise((onload, onerror) => {
      const src = new URL("runtime.js", here);
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    }));

  async function extension() {
    const { Widget } = (await Object.values(shared["@lumino/widgets"])[0].get())();
    class Chart extends Widget {
      async renderModel({ data }) {
        await loadRuntime();
        const root = document.createElement("div");
        root.className = "rdlab-chart";
        this.node.replaceChildren(root);
        if (data["image/png"]) {
          const src = "data:image/png;base64," + data["image/png"];
          root.append(Object.assign(new Image(), { src, style: "max-width:100%;zoom:0.6667" }));
        }
        await self.rdlabCharts1.mount(root, data[type], (name) => new URL(`echarts/${name}.min.js.gz`, here));
      }
    }
    // ECharts options can hold code, so an untrusted notebook gets the picture instead.
    const rendererFactory = { safe: false, mimeTypes: [type], createRenderer: () => new Chart() };
    return { __esModule: true, default: { id: "rdlab-charts:renderer", rendererFactory, rank: 0, dataType: "string" } };
  }

  (self._JUPYTERLAB ??= {})["rdlab-charts"] = {
    init: (scope) => void (shared = scope),
    get: () => extension().then((module) => () => module),
  };
})();
