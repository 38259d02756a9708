// A worker thread for one comparison of pictures.
import { parentPort, workerData } from 'node:worker_threads';
import { z } from 'zod';
import { differenceOf } from './diff.ts';

const [earlier, present] = z.tuple([z.instanceof(Uint8Array), z.instanceof(Uint8Array)]).parse(workerData);
parentPort?.postMessage(differenceOf(earlier, present));
