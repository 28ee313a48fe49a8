#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../core/errors.ts';
import { copyHistory } from './copy-history.ts';
import { discover } from './discover.ts';
import { doctor } from './doctor.ts';
import { type Flags, log, withGateway } from './gateway.ts';
import { serve } from './serve.ts';
import { addUser, changePassword, listUsers, removeUser } from './user.ts';

const program = new Command('llm-gateway')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError();

function command(usage: string, description: string, parent: Command = program): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--config <file>', 'the workspace.yaml to use (default: the one in the data folder)')
    .option('--data-dir <dir>', 'where history, tokens and settings are kept');
}

function teamCommand(...parameters: Parameters<typeof command>): Command {
  return command(...parameters).setOptionValue('team', true);
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('A port is a number up to 65535.');
  return Number(text);
}

teamCommand('serve', 'run the gateway')
  .option('--port <number>', 'the port to listen on (default: 4788)', portNumber)
  .option('--host <address>', 'listen beyond loopback; needs server.allowedHosts')
  .action(serve);

command('token', "print the owner's token").action((flags: Flags) =>
  withGateway(flags, async ({ token }) => console.log(token)),
);

teamCommand('doctor', 'check the settings, the history and every provider')
  .option('--call', 'also make one tiny real call to each connected provider')
  .action(doctor);

command('discover', 'look for CLIs, local servers and keys, and connect them')
  .option('-y, --yes', 'accept each notice, and connect all plans and local servers')
  .action(discover);

command('connect [client...]', 'give a client its own token and write its settings; with no client, list them')
  .usage('[options] [client]')
  .option('-y, --yes', 'do not ask')
  .option('--undo', 'take that back, for the client or for all')
  .option('--name <name>', 'what to call the client `other`')
  .action(async (words: string[], flags: Flags) => (await import('./connect.ts')).connect(words, flags));

command('mcp', 'serve MCP on standard input and output, starting a gateway if none is running').action(
  async (flags: Flags) => (await import('./mcp.ts')).relayMcp(flags),
);

const user = program
  .command('user')
  .description("manage a team's users; a password is asked for, or read from standard input");
teamCommand('add <name>', 'add a user', user)
  .addOption(new Option('--role <role>', 'what they may do').choices(['admin', 'member']).default('member'))
  .option('--reclaim', "give out a removed user's name, and with it their history and memory")
  .action(addUser);
teamCommand('remove <name>', 'remove a user and revoke their tokens', user).action(removeUser);
teamCommand('passwd <name>', "change a user's password and end their sessions", user).action(changePassword);
teamCommand('list', 'list the users', user).action(listUsers);

teamCommand('copy-history', 'copy the local history and state into the PostgreSQL of DATABASE_URL').action(copyHistory);

// A plugin that leaves a promise behind must not end everybody's calls. The message may quote a prompt, so only the place is shown.
process.on('unhandledRejection', (error) => {
  const frames = error instanceof Error ? error.stack?.match(/\n {4}at .*/g) : undefined;
  log('error', `A promise failed, and nothing was waiting for it.${frames?.join('') ?? ''}`);
});

try {
  // Left to itself, commander misreads the arguments when an editor's own program runs as Node.
  await program.parseAsync(process.argv);
} catch (error) {
  console.error(`llm-gateway: ${messageOf(error)}`);
  process.exitCode = 1;
}
