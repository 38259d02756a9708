// Zod tries `new Function` as a schema is made, and Chromium lists the refusal under the extension's Errors. So each entry
// point imports this before any module that has a schema.
import { z } from 'zod';

z.config({ jitless: true });
