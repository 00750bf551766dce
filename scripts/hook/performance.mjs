// Stands for the global `performance` in the hook's bundle. Reading that global loads `node:perf_hooks`, which takes
// about 4 ms, and the bundled code wants only its clock.
export const performance = { now: () => process.uptime() * 1000 }
