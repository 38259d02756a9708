import { dirname, join } from 'node:path';
import { homeFolder } from '../../../protocol/config/home.ts';
import { ownCommand, ownScript } from '../../../protocol/config/own-command.ts';
import { loadSettings } from '../../../protocol/config/settings-file.ts';

export function setupExtension(): void {
  const { bridgePort, bridgePath } = loadSettings(homeFolder());
  console.log(`To let agents hand tasks to the Chrome, Edge or Brave that you are signed in to:

1. Open chrome://extensions, and switch on Developer mode.
2. Press "Load unpacked", and choose this folder:
     ${join(dirname(ownScript()), 'extension')}
3. Its settings open. Check that the address is ws://127.0.0.1:${bridgePort}${bridgePath}, and paste the key from:
     ${ownCommand('pairing-key')}
4. Pin it: open the puzzle-piece menu beside the address bar, and press the pin next to Porthole.
5. Name the model that is to carry out the tasks:
     ${ownCommand('config set model NAME')}
     ${ownCommand('config set modelUrl URL')}
6. Give your agents this browser, as a second server:
     ${ownCommand('setup --browser mine --name my-browser')}

Press the extension's button to open its side panel, where you see each step and answer its questions.`);
}
