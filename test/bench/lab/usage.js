import { readFileSync } from 'node:fs';
import { listProcesses } from '../../../dist/shared/local-servers/process-table.js';

const TICKS_PER_SECOND = 100;

/** A file of a process, or nothing once that has ended. */
function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** User and system time of a process and of its children, whether they run or have ended. */
function cpuSeconds(pid, table) {
  const family = [pid, ...table.filter(({ parent }) => parent === pid).map((child) => child.pid)];
  const ticks = family.flatMap((member) => readProc(member, 'stat').split(') ').at(-1).split(' ').slice(11, 15));
  return ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_PER_SECOND;
}

/** Takes processes by name. The function that it returns gives the CPU seconds that each has used since. */
export function watchCpu(processes) {
  const read = () => {
    const table = listProcesses();
    return Object.entries(processes).map(([name, { pid }]) => [name, cpuSeconds(pid, table)]);
  };
  const before = read();
  return () => Object.fromEntries(read().map(([name, seconds], index) => [name, seconds - before[index][1]]));
}

/** The most resident memory that a process has had, in MB; 0 once it has ended. */
export function peakMegabytes({ pid }) {
  return (Number(readProc(pid, 'status').match(/VmHWM:\s+(\d+)/)?.[1] ?? 0) * 1024) / 1e6;
}

/** The milliseconds that the work takes. */
export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
