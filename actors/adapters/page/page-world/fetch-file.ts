// Runs in a page.

/** Fetches a file as base64. Returns undefined for an error status. */
export async function fetchFile(url: string): Promise<string | undefined> {
  const response = await fetch(url);
  if (!response.ok) return undefined;
  const reader = new FileReader();
  reader.readAsDataURL(await response.blob());
  await new Promise((resolve) => (reader.onloadend = resolve));
  return typeof reader.result === 'string' ? reader.result.slice(reader.result.indexOf(',') + 1) : undefined;
}
