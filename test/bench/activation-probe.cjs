// An extension that activates the gateway's in a quiet host, and reports how long that kept the host from other work.
const { existsSync, writeFileSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');

/** This thread's CPU time, in ms, which other programs on the machine do not stretch. */
function busy() {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

/** The longest stretch of work between two turns of the event loop, while the task runs. */
async function longestHold(task) {
  let [last, longest] = [busy(), 0];
  const lap = () => {
    const now = busy();
    [last, longest] = [now, Math.max(longest, now - last)];
  };
  const timer = setInterval(lap, 1);
  await task();
  clearInterval(timer);
  lap();
  return longest;
}

/** The longest hold while the benchmark makes these calls from outside. */
function holdDuring(calls) {
  writeFileSync(`${process.env.TEST_REPORT}.${calls}.begin`, '');
  return longestHold(async () => {
    while (!existsSync(`${process.env.TEST_REPORT}.${calls}.end`)) await sleep(50);
  });
}

exports.run = async () => {
  const gateway = vscode.extensions.getExtension('adaptive-llm-gateway.adaptive-llm-gateway');
  await sleep(5000);
  if (gateway.isActive) throw new Error('The extension was active before the measurement.');
  const [started, busyBefore] = [performance.now(), busy()];
  await gateway.activate();
  const activation = busy() - busyBefore;
  const start = await longestHold(() => vscode.commands.executeCommand('llmGateway.copyAddress'));
  const serving = performance.now() - started;
  const [first, later] = [await holdDuring('first'), await holdDuring('later')];
  writeFileSync(process.env.TEST_REPORT, JSON.stringify({ activation, start, serving, first, later }));
};
