// Reading the plan in this page's own address.

/** @type {(fragment: string) => Promise<{id: string, text: string, page?: LinkPage}>} */
async function unpack(fragment) {
  const base64 = fragment
    .replace(/^#planx1\./, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  const stream = new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]).stream();
  return new Response(stream.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @type {() => Promise<Exported>} */
export async function fromLink() {
  if (!location.hash) throw new Error("This page shows the plan in a planx link, and this address holds none.");
  const { id, text, page } = await unpack(location.hash).catch(() => {
    throw new Error("This is an incomplete link. A chat program may have cut it short; ask for it again as a file.");
  });
  if (!page) throw new Error("This link was made without a viewer. Read it with `planx import`.");
  const versions = [{ name: page.view.name, commit: page.view.commit, about: "" }];
  // A link from planx 0.1.0 names no earlier versions.
  const view = { ...page.view, text, earlier: page.view.earlier ?? [] };
  return { plan: { id, versions }, views: [view], labels: page.labels };
}
