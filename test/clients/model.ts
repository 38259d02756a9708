// A model that is a test's own code: the test makes a call, and gets what the client then shows the model.
import { EventEmitter, on } from 'node:events';
import { json } from 'node:stream/consumers';
import { serve } from '../support/site.ts';
import { WIRES } from './wires.ts';

export async function scriptedModel(client) {
  const requests = new EventEmitter();
  const turns = on(requests, 'turn');
  let replies = 0;

  async function answer(request, response) {
    const wire = WIRES.find(({ path }) => path.test(request.url));
    if (!wire) return response.writeHead(404, { 'content-type': 'application/json' }).end('{}');
    const body = await json(request);
    function reply(call) {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const event of wire.reply(call, (replies += 1)))
        response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
      response.end(wire.end);
    }
    const turn = { ...wire.read(body), body, reply };
    // A request without tools is for a title or the like.
    if (turn.tools.length === 0) reply();
    else requests.emit('turn', turn);
  }
  const { url } = await serve({ '*': answer });

  let turn;
  async function play(call) {
    turn?.reply(call);
    [turn] = (await turns.next()).value;
    return turn.results.at(-1);
  }
  const listed = (tool) => turn.tools.find(({ name }) => name.endsWith(tool));

  return {
    url,
    /** Resolves with all that the client first tells the model, as JSON. */
    async begin() {
      await play();
      return JSON.stringify(turn.body);
    },
    async call(name, given = {}) {
      const [tool, args, before] = [`browser_${name}`, { ...given, ...client.addedArgs }, turn.results.length];
      if (!listed(tool) && !client.reach) throw new Error(`The client does not list ${tool}.`);
      if (!listed(tool)) await play(client.reach(tool, args, turn.tools));
      if (turn.results.length === before) await play({ ...listed(tool), args });
      return turn.results.at(-1);
    },
    shell: async (command) => (await play(client.shell(command, turn.tools))).text,
    end: () => turn.reply(),
    /** Fails the move that is waiting, as the client will send no more. */
    abandon: (error) => requests.listenerCount('error') > 0 && requests.emit('error', error),
  };
}
