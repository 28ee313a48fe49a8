// The limit for any gateway on Node: it parses the request, rewrites the model, and pipes the answer back unread.
import { Agent, createServer, request } from 'node:http';

const [port, upstream] = process.argv.slice(2).map(Number);
const agent = new Agent({ keepAlive: true });

createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
  const chunks = [];
  incoming.on('data', (chunk) => chunks.push(chunk));
  incoming.on('end', () => {
    if (incoming.method === 'GET') return outgoing.end();
    const body = JSON.stringify({ ...JSON.parse(Buffer.concat(chunks)), model: 'large' });
    const options = { host: '127.0.0.1', port: upstream, method: 'POST', path: incoming.url, agent };
    request(options, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode, { 'content-type': response.headers['content-type'] }));
    }).end(body);
  });
}).listen(port, '127.0.0.1');
