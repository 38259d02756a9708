// One thread of `simulateOnAllCores`.
import { parentPort, workerData } from 'node:worker_threads';
import { simulate, type SimulationOptions } from './simulate.ts';

const order = workerData as Pick<SimulationOptions, 'seed' | 'runs' | 'share'>;
const onRun = () => parentPort?.postMessage(undefined);
parentPort?.postMessage(await simulate({ ...order, shrink: false, onRun }));
