// Applies page events and injects faults. Each function returns whether there was anything to act on.
import type { Fault, PageAction } from './actions.ts';
import type { Fate } from '../fakes/bus.ts';
import type { World } from './world.ts';

export function applyPageAction(world: World, action: PageAction): boolean {
  const page = world.tabOf(action);
  if (!page || page.browser.frozen || page.browser.hung) return false;
  const { browser } = page;
  const [download] = browser.progress.keys();
  switch (action.do) {
    case 'openDialog':
      page.openDialog();
      break;
    case 'closeDialog':
      page.closeDialog();
      break;
    case 'popUp':
      browser.addPage(page);
      break;
    case 'closeTab':
      page.closeItself();
      break;
    case 'crashTab':
      page.crash();
      break;
    case 'blur':
      page.caret = false;
      break;
    case 'slowRequest':
      browser.leaveRequestPending();
      break;
    case 'finishRequest':
      browser.finishRequest();
      break;
    case 'download':
      browser.download(download ?? world.newId('file'), download ? 'progressed' : 'began');
      break;
    case 'finishDownload':
      if (download) browser.download(download, 'ended');
  }
  return true;
}

export function injectFault(world: World, fault: Fault): boolean {
  switch (fault.do) {
    case 'crashBrowser':
    case 'hangBrowser': {
      const browser = fault.workspace === undefined ? world.spares()[0] : world.browserOf(fault.workspace);
      if (!browser?.isAlive) return false;
      if (fault.do === 'crashBrowser') browser.crash();
      else browser.hung = true;
      return true;
    }
    case 'spoilBoot':
      return world.bootFaults.push(fault.fault) > 0;
    case 'loseMessages':
    case 'delayMessages':
    case 'repeatMessages': {
      const { count, skip = 0, ms = 0 } = fault;
      const fate = { loseMessages: [], delayMessages: [ms], repeatMessages: [0, ms] }[fault.do];
      world.bus.fates = [...new Array<Fate | undefined>(skip).fill(undefined), ...new Array<Fate>(count).fill(fate)];
      return true;
    }
    case 'killHost':
    case 'stopHost': {
      const { host } = world;
      if (fault.do === 'killHost') host?.kill();
      else host?.stop();
      return host !== undefined;
    }
    case 'fillDisk':
    case 'freeDisk':
      world.disk.isFull = fault.do === 'fillDisk';
      return true;
    case 'stallBus':
      world.host?.broker.stall({ forShimsToo: true });
      return world.host !== undefined;
    case 'loseJournal':
      // As when a damaged journal is set aside, which happens between two hosts.
      if (!world.host) world.disk.histories.clear();
      return !world.host;
  }
}
