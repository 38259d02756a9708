// A worker thread for one page. Parsing can take seconds, and must not block the host's event loop.
import { parentPort, workerData } from 'node:worker_threads';
import { z } from 'zod';
import { readHtml } from './html.ts';

const request = z.object({ html: z.string(), url: z.string(), as: z.enum(['text', 'article']) });

parentPort?.postMessage(readHtml(request.parse(workerData)));
