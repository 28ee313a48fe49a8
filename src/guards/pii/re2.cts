/** CommonJS, because only `require` can load on first use without making its callers asynchronous. */
function compileRe2(source: string): import('re2js').RE2JS {
  const { RE2JS }: typeof import('re2js') = require('re2js');
  return RE2JS.compile(source);
}

export = compileRe2;
