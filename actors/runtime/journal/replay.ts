import { Replay, type ReplayedActor } from '../../../machines/replay.ts';

/** Replays a journal's lines to the state of each actor. No effect is performed. */
export async function replayJournal(
  lines: AsyncIterable<string> | Iterable<string>,
): Promise<Record<string, ReplayedActor>> {
  const replay = new Replay();
  for await (const line of lines) replay.addLine(line);
  return replay.states();
}
