import { errorMessageOf } from './format.ts';
import type { Shell } from './shell.ts';

/** The object URL must stay valid until the browser has begun to save the file. */
const SAVING_MS = 60_000;

/**
 * Saves one of the viewer's HTTP resources on the person's machine, and returns whether it could. Following a link to
 * another origin would count as leaving the host app, so the file is fetched.
 */
export async function saveFile({ gateway, notices }: Shell, path: string, name: string): Promise<boolean> {
  try {
    saveAs(await (await gateway.fetch(path)).blob(), name);
    return true;
  } catch (error) {
    notices.show(errorMessageOf(error));
    return false;
  }
}

export function saveAs(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
