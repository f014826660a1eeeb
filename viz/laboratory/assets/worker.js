// Runs the lab's Python in Pyodide, off the page's thread.

{
  const address = new URL(location.href).searchParams, BYTES = 13.7e6;
  const plainFetch = fetch;
  let loaded = 0;

  // Pyodide does not say how far it has got, so count what it fetches.
  self.fetch = async (...request) => {
    const response = await plainFetch(...request);
    const count = new WritableStream({ write: (chunk) => postMessage({ progress: Math.min(0.9, (loaded += chunk.length) / BYTES) }) });
    response.clone().body?.pipeTo(count);
    return response;
  };

  const ready = (async () => {
    const packages = fetch(`gradwalk.zip?${address.get("version")}`).then((response) => response.arrayBuffer());
    const { loadPyodide } = await import(`${address.get("runtime")}pyodide.mjs`);
    const python = await loadPyodide();
    python.unpackArchive(await packages, "zip");
    return python.runPython("from viz.laboratory.answers import answer; answer");
  })();

  onmessage = async ({ data: { id, text } }) => {
    const reply = await ready.then((answer) => answer(text)).catch((error) => JSON.stringify({ error: `Python could not run: ${error}` }));
    postMessage({ id, text: reply });
  };
}
