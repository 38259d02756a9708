const EXECUTABLE_FILE = 0o100755;

const padded = (bytes: Buffer) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3)]);

/** Builds a flat cpio archive in the "newc" format that Linux boots from. Such archives can be concatenated. */
export function cpio(files: Record<string, Buffer | string>): Buffer {
  const entries = Object.entries({ ...files, 'TRAILER!!!': '' }).flatMap(([name, content], index) => {
    const bytes = Buffer.from(content);
    const fields = [index + 1, EXECUTABLE_FILE, 0, 0, 1, 0, bytes.length, 0, 0, 0, 0, name.length + 1, 0];
    const head = `070701${fields.map((field) => field.toString(16).padStart(8, '0')).join('')}${name}\0`;
    return [padded(Buffer.from(head)), padded(bytes)];
  });
  return Buffer.concat(entries);
}
