// A typical contest solution for Node.js.
const DIAGONAL = [[1, 1], [1, -1], [-1, 1], [-1, -1]];
const STRAIGHT = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const JUMPS = DIAGONAL.flatMap(([row, column]) => [[row, 2 * column], [2 * row, column]]);
const ALL = [...DIAGONAL, ...STRAIGHT];
const MOVES = { K: [ALL, 1], Q: [ALL, 7], R: [STRAIGHT, 7], B: [DIAGONAL, 7], N: [JUMPS, 1], P: [DIAGONAL.slice(0, 2), 1] };

function hasTarget(board, row, column, [rowStep, columnStep], maxDistance) {
  for (let distance = 1; distance <= maxDistance; distance++) {
    row += rowStep;
    column += columnStep;
    if (row < 0 || row > 7 || column < 0 || column > 7) return false;
    if (board[8 * row + column]) return true;
  }
  return false;
}

const tokens = require("node:fs").readFileSync(0, "utf8").trim().split(/\s+/);
let offset = 0;
const lines = [];
for (let number = 1, caseCount = Number(tokens[offset++]); number <= caseCount; number++) {
  const board = new Array(64).fill("");
  for (let remaining = Number(tokens[offset++]); remaining > 0; remaining--) {
    const piece = tokens[offset++];
    board[8 * (piece.charCodeAt(0) - 65) + Number(piece[1]) - 1] = piece[3];
  }
  let count = 0;
  board.forEach((kind, square) => {
    if (!kind) return;
    const [steps, maxDistance] = MOVES[kind];
    for (const step of steps) count += hasTarget(board, square >> 3, square & 7, step, maxDistance);
  });
  lines.push(`Case #${number}: ${count}`);
}
console.log(lines.join("\n"));
