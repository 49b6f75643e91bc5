// npm runs this after `npm install`, before `npm pack`, and when installing from a git URL.
import { existsSync } from 'node:fs';
import { build, install } from './bootstrap.js';

// A fresh clone would otherwise give a tarball without the command.
if (process.env.npm_command === 'pack') install();

// A production-only install has no compiler, and is given a dist/ built elsewhere.
if (existsSync('node_modules/typescript')) build();
