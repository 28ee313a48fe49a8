import '@vscode/codicons/dist/codicon.css';
import './styles/theme.css';
import './styles/shell.css';
import './styles/layout.css';
import './styles/controls.css';
import './styles/charts.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { resumeSession } from './data/session.ts';

void resumeSession();
render(<App />, document.getElementById('app') ?? document.body);
