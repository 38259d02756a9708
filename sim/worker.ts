// One thread of `simulateOnAllCores`.
import { parentPort, workerData } from 'node:worker_threads';
import { simulate, type SimulationOptions } from './simulate.ts';

const options = workerData as Pick<SimulationOptions, 'seed' | 'runs' | 'share'>;
const onRun = () => parentPort?.postMessage(undefined);
parentPort?.postMessage(await simulate({ ...options, shrink: false, onRun }));
