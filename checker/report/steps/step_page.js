/// <reference path="step_views.js"/>
'use strict';
/* global Recording, hasLane, byId, element, isNotFinite, showSource, showThread, showStack, showVariables, showMemory */

// Moves through the recording by keys and clicks.

const recorded = new Recording(JSON.parse(byId('recording').dataset.lists || ''), byId('recording').dataset.packed || '');
/** @type {Moment} */
let now = {step: 0, own: 0, warp: 0, lane: 0};
/** @type {Moment[]} Where values were followed from. */
const trail = [];

/**
 * @param {number} step
 * @param {number} lane
 * @param {number} warp
 */
function show(step, lane = now.lane, warp = recorded.steps[step].warp) {
  const place = recorded.placeOf(warp, step);
  now = {step, own: place < 0 ? -1 : recorded.stepsOfWarp[warp][place], warp, lane};
  byId('slider').value = String(step);
  byId('warp').value = String(warp);
  byId('lane').value = String(lane);
  byId('position').value = `step ${recorded.lists.first + step + 1} of ${recorded.lists.first + recorded.steps.length}`;
  for (const draw of [showSource, showThread, showStack, showVariables, showMemory]) draw(recorded, now);
}

/** @param {?StepLane} target */
function follow(target) {
  if (!target) return;
  trail.push(now);
  show(target.step, target.lane);
}

/**
 * Goes to this warp's next or last step of some kind, if it has one.
 * @param {number} direction 1 or -1
 * @param {(step: Step) => boolean} isWanted
 */
function run(direction, isWanted = () => true) {
  const steps = recorded.stepsOfWarp[now.warp];
  let place = recorded.placeOf(now.warp, now.step) + direction;
  while (place >= 0 && place < steps.length && !isWanted(recorded.steps[steps[place]])) place += direction;
  const found = place >= 0 && place < steps.length;
  if (found) show(steps[place]);
  return found;
}

/**
 * A line that this warp does not come to again is looked for behind it, and then in any warp.
 * @param {(line: {id: string, number: number}) => boolean} isLine
 * @param {number} direction
 */
function runToLine(isLine, direction) {
  const isWanted = (/** @type {Step} */ step) => isLine(recorded.lists.lines[step.line]);
  if (run(direction, isWanted) || run(-direction, isWanted) || (now.own >= 0 && isWanted(recorded.steps[now.own]))) return;
  const step = recorded.steps.findIndex(isWanted);
  if (step >= 0) show(step); else byId('position').value = 'no step is on that line';
}

/** Goes back from value to value, until a step whose inputs were all finite. */
function followNotFinite() {
  if (now.own < 0 || !hasLane(recorded.steps[now.own].lanes, now.lane)) return;
  let origin = {step: now.own, lane: now.lane};
  for (let at = origin, crossings = 0; ;) {
    const inputs = recorded.inputsOf(at).filter(input => input.writer);
    const worst = inputs.find(input => input.text === 'nan') || inputs.find(input => isNotFinite(input.text));
    // A call's far side is worth a look, but is the origin only if it leads to such a value.
    const next = worst || (crossings++ < 2 && inputs.find(input => input.text === ''));
    if (!next || !next.writer) break;
    at = next.writer;
    if (worst) [origin, crossings] = [at, 0];
  }
  follow(origin);
}

/** @param {number} by */
function resize(by) {
  const root = document.documentElement;
  root.style.fontSize = `${Math.min(40, Math.max(10, parseFloat(getComputedStyle(root).fontSize) + by))}px`;
}

/** @param {number} step */
function showIfAny(step) {
  if (recorded.steps[step]) show(step);
}

/** @type {Record<string, (shift: boolean) => unknown>} */
const actions = {
  arrowright: shift => shift ? showIfAny(now.step + 1) : run(1),
  arrowleft: shift => shift ? showIfAny(now.step - 1) : run(-1),
  arrowup: () => show(now.step, now.lane, Math.max(now.warp - 1, 0)),
  arrowdown: () => show(now.step, now.lane, Math.min(now.warp + 1, recorded.stepsOfWarp.length - 1)),
  '[': () => show(now.step, (now.lane + 31) % 32, now.warp),
  ']': () => show(now.step, (now.lane + 1) % 32, now.warp),
  home: () => showIfAny(recorded.stepsOfWarp[now.warp][0]),
  end: () => showIfAny(recorded.stepsOfWarp[now.warp].slice(-1)[0]),
  b: shift => run(shift ? -1 : 1, step => step.barrier) || (byId('position').value = 'this warp has no such barrier'),
  f: () => follow(recorded.lists.focus),
  r: () => follow(recorded.lists.race.find(side => side.step !== now.step || side.lane !== now.lane) || null),
  l: () => byId('line').select(),
  n: followNotFinite,
  backspace: () => {
    const last = trail.pop();
    if (last) show(last.step, last.lane, last.warp);
  },
  '+': () => resize(2),
  '=': () => resize(2),
  '-': () => resize(-2),
  t: () => document.documentElement.classList.toggle('reversed'),
};

/**
 * In a table that has the focus, the arrows move a cursor over its values. Gives whether it took the key.
 * @param {HTMLTableElement} table
 * @param {string} key
 */
function moveCursor(table, key) {
  const cursor = /** @type {?HTMLTableCellElement} */ (table.querySelector('.cursor') || table.querySelector('td.chosen') || table.querySelector('td'));
  /** @type {Record<string, number[]>} */
  const moves = {arrowleft: [0, -1], arrowright: [0, 1], arrowup: [-1, 0], arrowdown: [1, 0]};
  if (key === 'escape') table.blur();
  if (!cursor || (key !== 'enter' && !moves[key])) return false;
  if (key === 'enter') {
    cursor.click();
    return true;
  }
  const row = table.rows[/** @type {HTMLTableRowElement} */ (cursor.parentElement).rowIndex + moves[key][0]];
  const next = row && row.cells[Math.min(cursor.cellIndex + moves[key][1], row.cells.length - 1)];
  cursor.classList.remove('cursor');
  const chosen = next && next.tagName === 'TD' ? next : cursor;
  chosen.classList.add('cursor');
  chosen.scrollIntoView({block: 'nearest', inline: 'nearest'});
  return true;
}

document.addEventListener('keydown', event => {
  const {target} = event;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target === byId('line')) {
    if (key === 'enter') runToLine(line => line.number === Number(byId('line').value), event.shiftKey ? -1 : 1);
    if (key === 'enter' || key === 'escape') byId('line').blur();
  } else if (target instanceof HTMLTableElement && moveCursor(target, key)) {
    event.preventDefault();
  } else if (Object.keys(actions).includes(key)) {
    event.preventDefault();
    actions[key](event.shiftKey);
  }
});

document.addEventListener('click', event => {
  const target = /** @type {?HTMLElement} */ (/** @type {Element} */ (event.target).closest('[data-step], [data-key], .line.runs'));
  if (!target) return;
  const {step, lane, key} = target.dataset;
  if (key) actions[key.toLowerCase()](event.shiftKey);
  else if (step) follow({step: Number(step), lane: Number(lane)});
  else runToLine(line => line.id === target.id, event.shiftKey ? -1 : 1);
  // The arrows go on stepping, although a table was clicked.
  if (document.activeElement instanceof HTMLTableElement) document.activeElement.blur();
});

byId('slider').max = String(recorded.steps.length - 1);
byId('slider').addEventListener('input', () => show(Number(byId('slider').value)));
byId('warp').append(...recorded.stepsOfWarp.map((_, warp) => element('option', '', String(warp))));
byId('warp').addEventListener('change', () => show(now.step, now.lane, Number(byId('warp').value)));
byId('lane').append(...Array.from({length: 32}, (_, lane) => element('option', '', String(lane))));
byId('lane').addEventListener('change', () => show(now.step, Number(byId('lane').value), now.warp));
byId('to-finding').hidden = recorded.lists.focus === null;
byId('to-race').hidden = recorded.lists.race.length === 0;
recorded.lists.lines.forEach(line => document.getElementById(line.id)?.classList.add('runs'));
show(recorded.lists.focus?.step ?? 0, recorded.lists.focus?.lane ?? 0);
