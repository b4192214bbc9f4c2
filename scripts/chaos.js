import { provideEtcd } from './etcd.js';

provideEtcd();
await import(new URL('../test/chaos/dist/main.js', import.meta.url).href);
