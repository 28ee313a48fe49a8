export { account } from './accounting.ts';
export { type Cache, type CacheWish, createCache } from './cache/cache.ts';
export { compress, modeOf } from './compression/compress.ts';
export { withCacheMarkers } from './prompt-cache.ts';
