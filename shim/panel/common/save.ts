/** The object URL must stay valid until the browser has begun to save the file. */
const SAVING_MS = 60_000;

/** Saves a file on the person's computer. */
export function saveAs(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
