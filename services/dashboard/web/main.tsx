import { render } from 'preact';
import { App } from './app.js';
import { adoptToken } from './data/request.js';

adoptToken();
render(<App />, document.body.appendChild(document.createElement('div')));
