// Tells Excel of the functions and buttons. It is no module, since Excel may call before those load.
{
  /** `xlreg site` adds this to the page. @type {{names: string[], buttons: string[], mostCells: number}} */
  const { names, buttons, mostCells } = JSON.parse(
    document.querySelector('meta[name="xlreg-functions"]')?.getAttribute("content") ?? "",
  );
  const functions = import("./functions.js");

  for (const name of names) {
    CustomFunctions.associate(name, async (/** @type {any[]} */ ...values) => {
      const [invocation, controller] = [values.pop(), new AbortController()];
      invocation.onCanceled = () => controller.abort();
      const { call } = await functions;
      return call(name, values, { invocation, signal: controller.signal, mostCells });
    });
  }
  const pane = import("./pane.js");
  for (const id of buttons) {
    Office.actions.associate(id, (/** @type {Office.AddinCommands.Event} */ event) => {
      pane.then(({ press }) => press(id));
      Office.addin.showAsTaskpane().finally(() => event.completed());
    });
  }
  Office.onReady();
}
