import { spawn } from 'node:child_process';
import { Duplex, type Readable, type Writable } from 'node:stream';
import { ignore } from '../../protocol/abort.ts';

const MAX_COMPLAINT_CHARS = 500;
/** A program that a command has left behind can hold its standard error open. */
const LAST_WORDS_MS = 200;

/** Two halves as one stream. It ends only when told to, so that the owner can say why. */
export function joinHalves(input: Readable, output: Writable, onClose: () => void = ignore): Duplex {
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

/** The standard input and output of a shell line. When the command ends, the stream fails with its last words. */
export function commandStream(line: string): Duplex {
  const child = spawn(line, { shell: true, windowsHide: true });
  const stream = joinHalves(child.stdout, child.stdin, () => {
    child.stdin.destroy();
    child.stderr.destroy();
    child.kill();
  });
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(-MAX_COMPLAINT_CHARS);
  });
  const ended = () => {
    const status = child.exitCode ?? child.signalCode ?? 'an error';
    stream.destroy(new Error([`the command ended with ${status}`, complaint.trim()].filter(Boolean).join(': ')));
  };
  child.on('error', (error) => stream.destroy(error));
  child.once('exit', () => setTimeout(ended, LAST_WORDS_MS).unref()).once('close', ended);
  return stream;
}

/** This process's own standard input and output. */
export function stdioStream(): Duplex {
  const stream = joinHalves(process.stdin, process.stdout);
  process.stdin.once('end', () => stream.push(null));
  process.stdout.once('error', () => stream.destroy());
  return stream;
}
