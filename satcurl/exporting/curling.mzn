% Curling 2.0: the fewest throws that bring the stone from the start to the goal.
%
% A throw slides the stone up to the first obstacle in its way. If that is the goal, the game is
% won. A brick stops the stone and vanishes, but may not be thrown at from the square beside it.

%%% Parameters

int: ICE = 0;
int: BRICK = 1;
int: START = 2;
int: GOAL = 3;

int: horizon;                         % the throw limit
array[int, int] of ICE..GOAL: board;  % rows and columns count from the top left

set of int: Step = 1..horizon;
set of int: Row = index_set_1of2(board);
set of int: Column = index_set_2of2(board);

enum Direction = {U, R, D, L};
array[Direction] of int: down = [-1, 0, 1, 0];
array[Direction] of int: right = [0, 1, 0, -1];

function array[int] of Row: rows_of(int: kind) =
    [r | r in Row, c in Column where board[r, c] = kind];
function array[int] of Column: columns_of(int: kind) =
    [c | r in Row, c in Column where board[r, c] = kind];

Row: start_row = rows_of(START)[1];
Column: start_column = columns_of(START)[1];

% The obstacles are the goal, and then the bricks.
array[int] of Row: obstacle_row = rows_of(GOAL) ++ rows_of(BRICK);
array[int] of Column: obstacle_column = columns_of(GOAL) ++ columns_of(BRICK);
set of int: Obstacle = index_set(obstacle_row);
Obstacle: goal = 1;

%%% Variables

var Step: throws;
array[Step] of var Direction: direction;
array[Step] of var Obstacle: target;

% The square in front of the target, where the stone rests unless it has won.
array[0..horizon] of var Row: row;
array[0..horizon] of var Column: column;

% The step at which an obstacle vanishes.
int: never = horizon + 1;
array[Obstacle] of var 1..never: broken;

%%% Constraints

constraint row[0] = start_row /\ column[0] = start_column;

% The last throw is the first that reaches the goal.
constraint forall(t in Step)(target[t] = goal <-> t >= throws);

% The stone stops in front of its target.
constraint forall(t in Step)(
    row[t] + down[direction[t]] = obstacle_row[target[t]] /\
    column[t] + right[direction[t]] = obstacle_column[target[t]]
);

% It gets there in a straight line, and slides at least one square before it hits a brick.
constraint forall(t in Step)(
    let {
        var bool: vertical = direction[t] in {U, D};
        var int: slid = down[direction[t]] * (row[t] - row[t - 1])
                      + right[direction[t]] * (column[t] - column[t - 1]);
    } in
    (vertical -> column[t] = column[t - 1]) /\
    (not vertical -> row[t] = row[t - 1]) /\
    slid >= bool2int(t < throws)
);

% A brick vanishes when it is hit, so it is hit at most once. The goal never vanishes.
constraint forall(o in Obstacle diff {goal}, t in Step)(broken[o] = t <-> target[t] = o);
constraint broken[goal] = never;

% All that lies in the stone's way has vanished before.
predicate between(var int: a, int: x, var int: b) = min(a, b) <= x /\ x <= max(a, b);

constraint forall(t in Step, o in Obstacle)(
    between(row[t - 1], obstacle_row[o], row[t]) /\
    between(column[t - 1], obstacle_column[o], column[t])
    -> broken[o] < t
);

% Spare steps repeat the last throw, so that each plan is one solution.
constraint forall(t in 2..horizon)(t > throws -> direction[t] = direction[t - 1]);

%%% Search

% In the order of play, so that each decision propagates a whole position.
solve :: seq_search([
    int_search([direction[t], target[t]], input_order, indomain_min) | t in Step
]) minimize throws;

output [
    "throws = \(throws);\n",
    "plan = \"" ++ concat([show(direction[t]) | t in 1..fix(throws)]) ++ "\";\n",
];
