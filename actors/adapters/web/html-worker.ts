// A thread of its own for one page, which may take seconds to parse and must not hold the host up.
import { parentPort, workerData } from 'node:worker_threads';
import { z } from 'zod';
import { readHtml } from './html.ts';

const request = z.object({ html: z.string(), url: z.string(), as: z.enum(['text', 'article']) });

parentPort?.postMessage(readHtml(request.parse(workerData)));
