// An extension that activates the gateway's in a quiet host, and reports how long that kept the host from other work.
const { writeFileSync } = require('node:fs');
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

exports.run = async () => {
  const gateway = vscode.extensions.getExtension('adaptive-llm-gateway.adaptive-llm-gateway');
  await sleep(5000);
  if (gateway.isActive) throw new Error('The extension was active before the measurement.');
  const [started, busyBefore] = [performance.now(), busy()];
  await gateway.activate();
  const activation = busy() - busyBefore;
  const start = await longestHold(() => vscode.commands.executeCommand('llmGateway.copyAddress'));
  const serving = performance.now() - started;
  writeFileSync(process.env.TEST_REPORT, JSON.stringify({ activation, start, serving }));
};
