import { spawn } from 'node:child_process';
import { Duplex, type Readable, type Writable } from 'node:stream';
import { ignore } from '../../protocol/abort.ts';

const MAX_STDERR_CHARS = 500;
/** How long to wait for stderr after the command exits: a process that it left behind can hold the pipe open. */
const STDERR_GRACE_MS = 200;

/**
 * Joins a readable and a writable into one stream. The end of `input` does not end it, so that the caller can destroy
 * it with a reason.
 */
function joinHalves(input: Readable, output: Writable, onClose: () => void = ignore): Duplex {
  const stream = new Duplex({
    read: () => input.resume(),
    write: (chunk: Buffer, _, done) => output.write(chunk, () => done()),
    final: (done) => output.end(() => done()),
    destroy(error, done) {
      input.destroy();
      onClose();
      done(error);
    },
  });
  input.on('data', (chunk: Buffer) => stream.push(chunk) || input.pause());
  for (const half of [input, output]) half.on('error', ignore);
  return stream;
}

/**
 * A stream over a shell command's stdin and stdout. When the command exits, the stream fails with the tail of its
 * stderr.
 */
export function commandStream(command: string): Duplex {
  const child = spawn(command, { shell: true, windowsHide: true });
  const stream = joinHalves(child.stdout, child.stdin, () => {
    child.stdin.destroy();
    child.stderr.destroy();
    child.kill();
  });
  let stderrTail = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderrTail = (stderrTail + text).slice(-MAX_STDERR_CHARS);
  });
  const ended = () => {
    const status = child.exitCode ?? child.signalCode ?? 'an error';
    stream.destroy(new Error([`the command ended with ${status}`, stderrTail.trim()].filter(Boolean).join(': ')));
  };
  child.on('error', (error) => stream.destroy(error));
  child.once('exit', () => setTimeout(ended, STDERR_GRACE_MS).unref()).once('close', ended);
  return stream;
}

/** This process's own standard input and output. */
export function stdioStream(): Duplex {
  const stream = joinHalves(process.stdin, process.stdout);
  process.stdin.once('end', () => stream.push(null));
  process.stdout.once('error', () => stream.destroy());
  return stream;
}
