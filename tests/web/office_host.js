// Stands in for the program around an add-in, as Excel for Windows shows itself to Office.js.
// office_host.py answers the requests.
{
  const RICH_API_MESSAGE = 33;
  const safeArray = (items) => ({ toArray: () => items, dimensions: () => 1 });
  const sets = { sharedruntime: 1.1, excelapi: "1.12", customfunctions: "1.9" };
  const context = {
    GetAppType: () => 1,
    GetSolutionRef: () => "xlreg",
    GetAppVersionMajor: () => 16,
    GetAppVersionMinor: () => 1,
    GetAppUILocale: () => "en-US",
    GetAppDataLocale: () => "en-US",
    GetDocUrl: () => "",
    GetAppCapabilities: () => 0,
    GetActivationMode: () => 0,
    GetControlIntegrationLevel: () => 0,
    GetSupportedMatrix: () => JSON.stringify(sets),
    GetSettings: () => ({ Read() {} }),
  };
  window.external = {
    // The flags at its end say that the runtime is shared, and that it has custom functions.
    GetHostInfo: () => "Excel$Win32$16.01$en-US$$$$3",
    GetContext: () => context,
    GetLoggingAllowed: () => false,
    async Execute(_, [request], done) {
      const body = Array.isArray(request) ? await window.answerRequest(request[4]) : "{}";
      // A number is the code of a failure, and with no answer Excel hangs.
      if (typeof body === "number") done(safeArray([body]));
      else if (body) done(safeArray([0, safeArray([200, [], body])]));
    },
    RegisterEvent(event, _, handler, done) {
      if (event === RICH_API_MESSAGE) {
        window.sendMessages = (entries) => handler(event, safeArray(JSON.parse(entries)));
      }
      done(safeArray([0]));
    },
  };
}
