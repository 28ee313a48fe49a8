import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import zlib from 'node:zlib';
import { createFlights } from '../../src/pipeline/flights.ts';
import { serveCli } from '../support/cli.ts';
import { afterTest, chat, folderForTest, gatewayForTest } from '../support/fixture.ts';

const HELLO = JSON.stringify(chat('Grüße', 'echo'));

async function post({ url, token }: { url: string; token: string }, body: string | Buffer, encoding?: string) {
  const headers = { 'x-api-key': token, ...(encoding && { 'content-encoding': encoding }) };
  const response = await fetch(`${url}/v1/chat/completions`, { method: 'POST', headers, body });
  const { error, choices }: any = await response.json();
  return `${response.status} ${error?.message ?? choices[0].message.content}`;
}

describe('request bodies', () => {
  it('may be compressed, or start with a byte-order mark', async () => {
    const { gateway } = await gatewayForTest();
    assert.equal(await post(gateway, zlib.gzipSync(HELLO), 'gzip'), '200 Grüße');
    assert.equal(await post(gateway, zlib.brotliCompressSync(HELLO), 'BR'), '200 Grüße');
    assert.equal(await post(gateway, `\uFEFF${HELLO}`), '200 Grüße');
  });

  it('may be zstd where the runtime has it, and get a 415 elsewhere', async () => {
    const { gateway } = await gatewayForTest();
    const compress = (zlib as any).zstdCompressSync;
    assert.match(
      await post(gateway, compress?.(HELLO) ?? HELLO, 'zstd'),
      compress ? /^200 Grüße/ : /^415 .*gzip.*not zstd/,
    );
    assert.match(await post(gateway, HELLO, 'lzma'), /^415 .*not lzma/);
  });

  it('get an error that names what is wrong, and quotes nothing', async () => {
    const { gateway } = await gatewayForTest();
    assert.match(await post(gateway, '{"secret": hunter2}'), /^400 The request body is not valid JSON[^h]*$/);
    assert.match(await post(gateway, Buffer.from(HELLO, 'latin1')), /^400 .*not UTF-8/);
    assert.match(await post(gateway, HELLO, 'gzip'), /^400 .*not valid gzip/);
  });

  it('may nest 200 levels, and hold any number of brackets in text', async () => {
    const { gateway } = await gatewayForTest();
    const nested = (levels: number) =>
      `${HELLO.slice(0, -1)},"deep":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;
    assert.equal(await post(gateway, nested(200)), '200 Grüße');
    assert.match(await post(gateway, nested(201)), /^400 .*200 levels/);
    assert.match(await post(gateway, JSON.stringify(chat(`\\"${'['.repeat(500)}`, 'echo'))), /^200 /);
  });

  it('are refused by their declared size, before they are sent', async () => {
    const { gateway } = await gatewayForTest();
    const outgoing = request(`${gateway.url}/v1/messages`, {
      method: 'POST',
      headers: { 'x-api-key': gateway.token, 'content-length': (64 << 20) + 1 },
    });
    outgoing.on('error', () => {}).flushHeaders();
    const [response] = await once(outgoing, 'response');
    outgoing.destroy();
    assert.equal(response.statusCode, 413);
  });

  it('are refused as they pass the limit, where no size was declared', async () => {
    const { gateway } = await gatewayForTest();
    const outgoing = request(`${gateway.url}/v1/messages`, { method: 'POST', headers: { 'x-api-key': gateway.token } });
    outgoing.on('error', () => {}).write(Buffer.alloc((64 << 20) + 1, ' '));
    const [response] = await once(outgoing, 'response');
    outgoing.destroy();
    assert.equal(response.statusCode, 413);
  });

  it('are refused past the limit in every encoding', async () => {
    const { gateway } = await gatewayForTest();
    const spaces = Buffer.alloc((64 << 20) + 1, ' ');
    const quickly = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } };
    const bombs = {
      deflate: zlib.deflateSync(spaces, { level: 1 }),
      br: zlib.brotliCompressSync(spaces, quickly),
      zstd: (zlib as any).zstdCompressSync?.(spaces),
    };
    for (const [encoding, bomb] of Object.entries(bombs)) {
      if (bomb) assert.match(await post(gateway, bomb, encoding), /^413 .*64 MB/, encoding);
    }
  });

  it('cannot exhaust a gateway with a small heap', async () => {
    const gateway = await serveCli(await folderForTest(), {}, { nodeFlags: ['--max-old-space-size=160'] });
    afterTest(gateway.kill);
    const gigabyte = Buffer.concat(Array(64).fill(zlib.gzipSync(Buffer.alloc(16 << 20, ' '))));
    const bombs = await Promise.all(Array.from({ length: 12 }, () => post(gateway, gigabyte, 'gzip')));
    for (const outcome of bombs) assert.match(outcome, /^413 .*64 MB/);
    assert.match(await post(gateway, '['.repeat(60 << 20)), /^400 .*200 levels/);
    assert.match(await post(gateway, `{"model":"echo","messages":[${'{},'.repeat(20 << 20)}{}]}`), /^413 .*values/);
    for (const flat of [`{"model":"echo","messages":[${'1,'.repeat(4 << 20)}1]}`, `"${'a'.repeat(30 << 20)}"`])
      assert.match(await post(gateway, flat), /^400 /);
    assert.equal(await post(gateway, HELLO), '200 Grüße');
  });

  it('get a 429 while others fill the room for uploads, and are served once those hang up', async () => {
    const { gateway } = await gatewayForTest();
    const uploads = Array.from({ length: 5 }, () =>
      request(`${gateway.url}/v1/messages`, { method: 'POST', headers: { 'x-api-key': gateway.token } }).on(
        'error',
        () => {},
      ),
    );
    const unfinished = Buffer.alloc(60 << 20, ' ');
    for (const upload of uploads) upload.write(unfinished);
    const [response] = await Promise.any(uploads.map((upload) => once(upload, 'response')));
    for (const upload of uploads) upload.destroy();
    assert.deepEqual([response.statusCode, response.headers['retry-after']], [429, '1']);
    assert.equal(await post(gateway, HELLO), '200 Grüße');
  });
});

describe('calls under way', () => {
  it('are 2,048 at most, and each that ends makes room', () => {
    const { takeOff } = createFlights(() => {});
    const [land] = Array.from({ length: 2048 }, () => takeOff(new AbortController()));
    assert.throws(() => takeOff(new AbortController()), { status: 429 });
    land!();
    assert.doesNotThrow(() => takeOff(new AbortController()));
  });
});
