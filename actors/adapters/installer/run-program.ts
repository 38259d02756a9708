import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Environment } from '../../../protocol/config/home.ts';

const MAX_OUTPUT_CHARS = 32_768;
const QUOTED_LINES = 4;
/** How long to read output after the exit. A daemon that the program started can hold its pipes open for ever. */
const DRAIN_MS = 500;

export type CommandLine = readonly [program: string, ...args: string[]];

interface RunOptions {
  env: Environment;
  timeoutMs: number;
  cwd?: string;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

export class ProgramFailure extends Error {
  constructor(
    program: string,
    readonly status: number | NodeJS.Signals | null,
    output: string,
  ) {
    const outputTail = linesOf(output).slice(-QUOTED_LINES).join(' / ');
    super(`${basename(program)} ended with ${String(status)}${outputTail && `: ${outputTail}`}`);
  }
}

export const linesOf = (output: string): string[] =>
  stripVTControlCharacters(output)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);

/** Runs a program to completion, and returns the tail of its output. */
export function runProgram([program, ...args]: CommandLine, options: RunOptions): Promise<string> {
  const { timeoutMs, onOutput, ...spawnOptions } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { ...spawnOptions, stdio: ['ignore', 'pipe', 'pipe'] });
    const streams = [child.stdout, child.stderr];
    const closePipes = () => streams.forEach((stream) => stream.destroy());
    const fail = (error: Error) => {
      reject(error);
      closePipes();
      child.unref();
    };
    const deadline = setTimeout(() => {
      fail(new Error(`${basename(program)} did not finish within ${timeoutMs / 1000} s`));
      child.kill();
    }, timeoutMs).unref();

    let output = '';
    for (const stream of streams) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output = (output + text).slice(-MAX_OUTPUT_CHARS);
        onOutput?.(text);
      });
    }
    child.on('error', fail);
    child.on('exit', () => setTimeout(closePipes, DRAIN_MS).unref());
    child.on('close', (code, signal) => {
      clearTimeout(deadline);
      if (code === 0) resolve(output);
      else reject(new ProgramFailure(program, code ?? signal, output));
    });
  });
}
