import { build, install } from './bootstrap.js';

install();
build();
