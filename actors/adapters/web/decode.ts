import { MIMEType } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';

/** Decodes by the HTML standard: the BOM, else the header's charset, else (in HTML only) `<meta charset>`, else UTF-8. */
export function decode(body: Uint8Array, contentType: string, format: 'html' | 'text'): string {
  const encoding = sniffEncoding(body, {
    transportLayerEncodingLabel: charsetOf(contentType),
    // The sniffer's `xml` option only turns off the search for `<meta>`.
    xml: format !== 'html',
    defaultEncoding: 'UTF-8',
  });
  return legacyHookDecode(body, encoding);
}

function charsetOf(contentType: string): string | undefined {
  try {
    return new MIMEType(contentType).params.get('charset') ?? undefined;
  } catch {
    // A missing or malformed Content-Type declares no charset.
    return undefined;
  }
}
