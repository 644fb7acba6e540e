// Values that outlive a reload and are shared between tabs, where the browser allows it.

/**
 * What the browser refused to store, as it may for a file. It lasts as long as the tab.
 * @type {Map<string, string | null>}
 */
const unstored = new Map();

/** @type {(key: string) => any} */
export function load(key) {
  try {
    return JSON.parse((unstored.has(key) ? unstored.get(key) : localStorage.getItem(key)) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Null removes the key.
 * @type {(key: string, value: unknown) => void}
 */
export function store(key, value) {
  const text = value === null ? null : JSON.stringify(value);
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
  }
}

/** @type {(prefix: string) => any[]} */
export function loadAll(prefix) {
  const keys = new Set(unstored.keys());
  try {
    for (const key of Object.keys(localStorage)) keys.add(key);
  } catch {}
  return [...keys]
    .filter((key) => key.startsWith(prefix))
    .sort()
    .map(load)
    .filter((value) => value !== null);
}

/** Whether closing the tab would lose something. */
export const hasUnstored = () => [...unstored.values()].some((text) => text !== null);

export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

function tabId() {
  const id = randomId();
  try {
    sessionStorage["planx tab"] ??= id;
    return String(sessionStorage["planx tab"]);
  } catch {
    return id;
  }
}

/** Names this tab, across reloads. */
export const TAB = tabId();
