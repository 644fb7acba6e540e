// Talking to the planx that serves the page.

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("planx is not answering. Copy what you typed, or start planx again on this port to get it back.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @type {(path: string, body: unknown) => Promise<any>} */
const post = (path, body) =>
  request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** @type {Backend} */
export const server = {
  load(query) {
    const given = Object.entries(query).filter(([, value]) => value);
    return request(`state?${new URLSearchParams(given)}`);
  },
  run: (command) => post("command", command),
};

/** @type {() => Promise<Pulse>} */
export const fetchPulse = () => request("pulse");

/** @type {(seen: Seen) => Promise<SummaryAnswer>} */
export const fetchSummary = (seen) => post("summary", seen);

/** @type {(opened: Opened) => Promise<null>} */
export const reportOpened = (opened) => post("opened", opened);
