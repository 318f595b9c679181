/// <reference path="recording.js"/>
'use strict';
/* global Recording, hasLane */
/* exported byId, element, isNotFinite, showSource, showThread, showStack, showVariables, showMemory */

// Draws each part of the page for one moment. A value that leads somewhere has `data-step` and
// `data-lane`, and step_page.js follows those.

/**
 * The recording's step, the warp's own latest step (or -1), and the thread that is looked at.
 * @typedef {{step: number, own: number, warp: number, lane: number}} Moment
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(string|Node)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} text */
function isNotFinite(text) {
  return /^-?(nan|inf)$/.test(text);
}

/**
 * @param {HTMLElement} target
 * @param {?StepLane} writer
 */
function leadingTo(target, writer) {
  if (writer) Object.assign(target.dataset, writer);
  return target;
}

/**
 * A table shows few digits, marked with a tilde, and its title has them all.
 * @param {?Content} content
 * @param {string} classes
 * @param {string} name
 */
function valueCell(content, classes, name) {
  if (!content) return element('td', `unseen ${classes}`, '·');
  const {text} = content;
  const brief = text.length > 6 && /^-?\d*\.\d|e[-+]/.test(text) ? `~${Number(Number(text).toPrecision(3))}` : text;
  const cell = element('td', `${classes} ${content.unwritten ? 'unwritten' : ''} ${isNotFinite(text) ? 'not-finite' : ''}`, brief);
  cell.title = content.unwritten ? `${name} has never been written` : `${name} = ${text}`;
  return leadingTo(cell, content.writer);
}

/** @param {string} text */
function rowHeading(text) {
  return Object.assign(element('th', '', text), {scope: 'row'});
}

/** @param {number[]} numbers In rising order. */
function rangesText(numbers) {
  const isInner = (/** @type {number} */ i) => numbers[i - 1] === numbers[i] - 1 && numbers[i + 1] === numbers[i] + 1;
  return numbers.map((number, i) => isInner(i) ? '-' : `,${number},`).join('').replace(/,?-+,?/g, '-').replace(/,+/g, ',').slice(1, -1);
}

/**
 * @param {Recording} recording
 * @param {Moment} moment
 */
function showSource(recording, moment) {
  const lineOf = (/** @type {number} */ step) => document.getElementById(recording.lists.lines[recording.steps[step].line].id);
  document.querySelectorAll('.here, [data-warps]').forEach(line => {
    line.classList.remove('here');
    line.removeAttribute('data-warps');
  });
  /** @type {Map<HTMLElement, number[]>} */
  const warpsAt = new Map();
  recording.stepsOfWarp.forEach((steps, warp) => {
    const place = recording.placeOf(warp, moment.step);
    const line = place < 0 ? null : lineOf(steps[place]);
    if (line) warpsAt.set(line, [...warpsAt.get(line) || [], warp]);
  });
  warpsAt.forEach((warps, line) => line.setAttribute('data-warps', `w${rangesText(warps)}`));
  const here = moment.own < 0 ? null : lineOf(moment.own);
  if (!here) return;
  here.classList.add('here');
  const pane = byId('code');
  const top = here.offsetTop - pane.scrollTop;
  if (top < 0.1 * pane.clientHeight || top > 0.8 * pane.clientHeight) pane.scrollTop = here.offsetTop - 0.4 * pane.clientHeight;
}

/**
 * @param {Recording} recording
 * @param {Moment} moment
 */
function showThread(recording, {own, warp, lane}) {
  const [x, y, z] = recording.lists.shape;
  const thread = 32 * warp + lane;
  const place = [thread % x, Math.floor(thread / x) % y, Math.floor(thread / x / y)].slice(0, z > 1 ? 3 : y > 1 ? 2 : 1);
  byId('thread').textContent = `Thread ${place.length > 1 ? `(${place.join(', ')})` : place}: lane ${lane} of warp ${warp}`;
  const item = (/** @type {(string|Node)[]} */ ...parts) => element('li', '', ...parts);
  const code = (/** @type {string} */ text) => element('code', isNotFinite(text.split(' = ')[1]) ? 'not-finite' : '', text);
  if (own < 0 || !hasLane(recording.steps[own].lanes, lane)) {
    byId('doings').replaceChildren(item(own < 0 ? 'Its warp has not begun.' : 'It is idle: its warp runs this line without it.'));
    return;
  }
  const items = recording.inputsOf({step: own, lane}).map(input => {
    const words = code(input.text === '' ? input.name : `${input.name} = ${input.text}`);
    if (input.unwritten) return item('Uses ', words, element('span', 'error', ', which nothing had written'));
    if (!input.writer) return item('Uses ', words, element('span', 'quiet', ', from before these steps'));
    return item('Uses ', leadingTo(element('button', '', words, ` from step ${recording.lists.first + input.writer.step + 1}`), input.writer));
  });
  for (const event of recording.steps[own].events.filter(one => hasLane(one.lanes, lane))) {
    const target = () => Recording.elementText(recording.lists.arrays[event.subject], recording.offsetsOf(event)[lane]);
    const value = () => ` = ${recording.textOf(event, lane)}`;
    if (event.action === 'set') items.push(item('Sets ', code(recording.lists.variables[event.subject].name + value())));
    if (event.action === 'write' || event.action === 'atomic') items.push(item('Writes ', code(target() + value())));
    if (event.action === 'missed') items.push(element('li', 'error', 'Goes astray at ', code(target())));
  }
  if (recording.steps[own].barrier) items.push(item('Waits at the barrier.'));
  byId('doings').replaceChildren(...items);
}

/**
 * The innermost call comes first. A long recursion is shown by its two ends.
 * @param {Recording} recording
 * @param {Moment} moment
 */
function showStack(recording, {own, warp, lane}) {
  const steps = recording.stepsOfWarp[warp];
  let place = own < 0 ? -1 : recording.placeOf(warp, own);
  while (place >= 0 && !hasLane(recording.steps[steps[place]].lanes, lane)) --place;
  if (place < 0) return byId('stack').replaceChildren();
  const {lines, scopes, stackLimit} = recording.lists;
  const step = recording.steps[steps[place]];
  const rows = [];
  let line = step.line;
  for (let scope = step.scope; scopes[scope].parent >= 0; scope = scopes[scope].parent) {
    if (scopes[scope].name === '') continue;
    rows.push([scopes[scope].name, line, 'inlined']);
    line = scopes[scope].calledAt;
  }
  for (let call = recording.calls[step.call]; call; call = recording.calls[call.caller]) {
    rows.push([scopes[call.scope].name, line, `${call.stackBytes - (call.caller < 0 ? 0 : recording.calls[call.caller].stackBytes)} bytes`]);
    line = call.calledAt;
  }
  const row = (/** @type {(string|number)[]} */ [name, at, bytes]) =>
    element('tr', '', ...[String(name), lines[Number(at)] ? `line ${lines[Number(at)].number}` : '', String(bytes)].map(text => element('td', '', text)));
  const shown = rows.length <= 7 ? rows : [...rows.slice(0, 3), [`${rows.length - 6} more calls`, -1, ''], ...rows.slice(-3)];
  const used = recording.calls[step.call].stackBytes;
  const meter = Object.assign(document.createElement('meter'), {max: stackLimit, high: 0.9 * stackLimit, value: used});
  const verdict = `${used} of ${stackLimit} bytes${used > stackLimit ? ': over the limit' : ''}`;
  byId('stack').replaceChildren(element('p', used > stackLimit ? 'error' : '', meter, verdict), element('table', '', ...shown.map(row)));
}

/**
 * @param {Recording} recording
 * @param {Moment} moment
 */
function showVariables(recording, {own, warp, lane}) {
  byId('variables-heading').textContent = `The variables of warp ${warp}, after this step`;
  if (own < 0) return byId('variables').replaceChildren();
  const {scopes, variables} = recording.lists;
  const step = recording.steps[own];
  const visible = new Set([step.scope]);
  for (let scope = step.scope; scopes[scope].name === '' && scopes[scope].parent >= 0;) visible.add(scope = scopes[scope].parent);
  const named = new Set(step.events.filter(event => /set|used/.test(event.action) && event.call === step.call).map(event => event.subject));
  const classesOf = (/** @type {number} */ one) => `${hasLane(step.lanes, one) ? '' : 'idle'} ${one === lane ? 'chosen' : ''}`;
  const rows = [element('tr', '', rowHeading('lane'), ...Array.from({length: 32}, (_, one) => element('th', classesOf(one), String(one))))];
  variables.forEach((variable, index) => {
    if (!visible.has(variable.scope) && !named.has(index)) return;
    const heading = Object.assign(rowHeading(variable.name), {title: variable.typeName});
    const across = (/** @type {HTMLElement} */ cell) => element('tr', '', heading, Object.assign(cell, {colSpan: 32}));
    if (variable.hidden) return rows.push(across(element('td', '', `cannot be shown: ${variable.hidden}`)));
    const contents = recording.variableAt(step.call, index, own);
    const known = /** @type {Content[]} */ (contents.filter(content => content));
    if (known.length === 0) return;
    // A pointer's array is named once, and a pointer that all lanes share takes one cell.
    const array = (known[0].text.match(/^&[^[]*(?=\[)/) || [''])[0];
    if (array && known.every(content => content.text === known[0].text)) return rows.push(across(valueCell(contents[lane] || known[0], '', variable.name)));
    const sharesArray = array !== '' && known.every(content => content.text.startsWith(`${array}[`));
    if (sharesArray) heading.append(` = ${array}`);
    rows.push(element('tr', '', heading, ...contents.map((content, one) => {
      const isNew = content !== null && content.writer !== null && content.writer.step === own;
      const cell = valueCell(content, `${classesOf(one)} ${isNew ? 'set' : ''}`, `${variable.name} of lane ${one}`);
      if (content && sharesArray) cell.textContent = content.text.slice(array.length);
      return cell;
    })));
  });
  byId('variables').replaceChildren(...rows);
}

/**
 * Which bank or which sector each lane asks for.
 * @param {Recording} recording
 * @param {StepEvent} event
 */
function requestTable(recording, event) {
  const array = recording.lists.arrays[event.subject];
  const offsets = recording.offsetsOf(event);
  const start = Number(BigInt(array.address) % 32n);
  const units = offsets.map(offset => array.shared ? Math.floor(offset / 4) % 32 : Math.floor((start + offset) / 32));
  const clashes = (/** @type {number} */ lane) => array.shared && event.cost > 1 &&
    offsets.some((other, each) => units[each] === units[lane] && Math.floor(other / 4) !== Math.floor(offsets[lane] / 4));
  const count = array.shared ? event.cost - 1 : event.cost;
  const cost = `${count} ${array.shared ? 'bank conflict' : 'sector'}${count === 1 ? '' : 's'}`;
  const heading = rowHeading(`${event.action}, ${cost}. Each lane's ${array.shared ? 'bank' : 'sector'}:`);
  const cells = units.map((unit, lane) => element('td', clashes(lane) ? 'error' : '', Number.isNaN(unit) ? '' : String(unit)));
  return element('div', 'wide request', element('table', '', element('tr', '', heading, ...cells)));
}

/**
 * A large array is shown by the rows that this step uses, or else that were used last.
 * @param {Recording} recording
 * @param {Moment} moment
 * @param {number} index
 */
function arrayView(recording, {step, own, lane}, index) {
  const array = recording.lists.arrays[index];
  const size = array.cell.bytes;
  const columns = array.columns > 1 && array.columns <= 80 ? array.columns : 32;
  const events = own < 0 ? [] : recording.steps[own].events.filter(event => event.bytes !== 0 && event.action !== 'missed' && event.subject === index);
  /** @type {Map<number, string>} */
  const marks = new Map();
  for (const event of events) {
    recording.offsetsOf(event).forEach((offset, each) => {
      for (let cell = Math.floor(offset / size); cell * size < offset + event.bytes; ++cell)
        marks.set(cell, `${marks.get(cell) || ''} ${event.action === 'read' ? 'read' : 'write'} ${each === lane ? 'chosen' : ''}`);
    });
  }
  const allRows = Math.ceil(array.bytes / size / columns);
  const mostRows = events.length > 0 ? 33 : 8;
  const nearest = marks.size > 0 ? [...marks.keys()] : recording.offsetsOf(recording.lastAccess(index, step)).map(offset => offset / size);
  const usedRows = [...new Set(nearest.filter(cell => cell >= 0).map(cell => Math.floor(cell / columns)))].sort((a, b) => a - b);
  const isWhole = allRows <= (array.shared ? mostRows : 8);
  const shown = isWhole ? Array.from({length: allRows}, (_, row) => row) : usedRows.slice(0, mostRows);

  /** @type {Map<number, (?Content)[]>} */
  const runs = new Map();
  const rows = shown.map(row => {
    const cells = [];
    for (let cell = row * columns; cell < Math.min((row + 1) * columns, array.bytes / size); ++cell) {
      const run = Math.floor(cell / 32);
      const contents = runs.get(run) || recording.cellsAt(index, run, step);
      runs.set(run, contents);
      const startsSector = !array.shared && (BigInt(array.address) + BigInt(cell * size)) % 32n === 0n;
      cells.push(valueCell(contents[cell % 32], `${marks.get(cell) || ''} ${startsSector ? 'sector' : ''}`, Recording.elementText(array, cell * size)));
    }
    return element('tr', '', rowHeading(Recording.elementText(array, row * columns * size)), ...cells);
  });
  const extent = `${array.shared ? 'shared' : 'global'}, ${Math.ceil(array.bytes / size)} ${array.bytes > size ? 'cells' : 'cell'}${isWhole ? '' : `; ${shown.length} of its ${allRows} rows`}`;
  const table = Object.assign(element('table', '', ...rows), {tabIndex: 0, id: `array-${index}`});
  table.setAttribute('aria-label', array.name);
  return element('div', '', element('h3', '', element('code', '', array.name), element('span', 'quiet', ` ${extent}`)),
    ...events.filter(event => event.cost > 0).slice(0, 4).map(event => requestTable(recording, event)), element('div', 'wide', table));
}

/**
 * Shared arrays come first. Of very many, only those that this step uses are shown.
 * @param {Recording} recording
 * @param {Moment} moment
 */
function showMemory(recording, moment) {
  const {arrays} = recording.lists;
  const inStep = (/** @type {number} */ index) => moment.own >= 0 && recording.steps[moment.own].events.some(event => event.bytes !== 0 && event.subject === index);
  const touched = [...arrays.keys()].filter(index => recording.accesses[index].length > 0).filter((index, nth) => nth < 12 || inStep(index));
  touched.sort((a, b) => Number(arrays[b].shared) - Number(arrays[a].shared));
  byId('memory').replaceChildren(...touched.map(index => arrayView(recording, moment, index)));
}
