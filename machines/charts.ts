import type { ActorKind } from '../protocol/events.ts';
import { attentionChart } from './attention.ts';
import { busChart } from './bus.ts';
import { controlChart } from './control.ts';
import { hostChart } from './host.ts';
import { installChart } from './install.ts';
import { leaseChart } from './lease.ts';
import { panelChart } from './panel.ts';
import { pickerChart } from './picker.ts';
import { poolChart } from './pool.ts';
import { profileChart } from './profile.ts';
import { runChart } from './run.ts';
import { presenceChart } from './presence.ts';
import { tabChart } from './tab.ts';
import { vmChart } from './vm.ts';
import { workspaceChart } from './workspace.ts';

export const charts = {
  host: hostChart,
  bus: busChart,
  install: installChart,
  pool: poolChart,
  workspace: workspaceChart,
  vm: vmChart,
  tab: tabChart,
  // `stage` is the presence chart's name in the journal.
  stage: presenceChart,
  panel: panelChart,
  picker: pickerChart,
  control: controlChart,
  attention: attentionChart,
  profile: profileChart,
  run: runChart,
  lease: leaseChart,
} satisfies Record<ActorKind, unknown>;

export type Charts = typeof charts;
