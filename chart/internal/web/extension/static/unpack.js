// Reads what package web packs: figures, rasters and libraries.
self.rdlabUnpack2 ??= (() => {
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
    return [JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes.subarray(end + 1)];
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

  return { library, unpack, levelsOf };
})();
