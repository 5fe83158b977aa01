// The code that the portal shares with the console keeps its key in `sessionStorage`. A frame may have none, and a tab's
// may hold an operator's key, so the portal has its own, in memory, before any of that code loads.
const items = new Map<string, string>();
const storage: Pick<Storage, "getItem" | "setItem" | "removeItem"> = {
  getItem: (name) => items.get(name) ?? null,
  setItem: (name, value) => void items.set(name, value),
  removeItem: (name) => void items.delete(name),
};
Object.defineProperty(window, "sessionStorage", { value: storage });

import("./portal.js").then(
  ({ startPortal }) => startPortal(),
  () => document.body.append("This page could not be loaded. Reload it to try again."),
);

export {};
