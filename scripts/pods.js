import { build, install } from './bootstrap.js';

install();
build();
await import('../dist/scripts/pods/run-pods.js');
