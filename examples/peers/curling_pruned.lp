% curling.lp, with each crossing and each hit guarded by a fact from satcurl's pruning.
% Further facts: may_cross/5, may_hit/5 (on the brick's cell), may_win/1.

#program base.
dir(0,1; 0,-1; 1,0; -1,0).
at(X,Y,0) :- start(X,Y).

#program step(t).
1 { go(A,B,t) : dir(A,B) } 1.

pass(X+A,Y+B,A,B,t) :- at(X,Y,t-1), go(A,B,t), free(X+A,Y+B).
pass(X+A,Y+B,A,B,t) :- at(X,Y,t-1), go(A,B,t), gone(X+A,Y+B,t-1), may_cross(X+A,Y+B,A,B,t).
pass(X+A,Y+B,A,B,t) :- pass(X,Y,A,B,t), not goal(X,Y), free(X+A,Y+B).
pass(X+A,Y+B,A,B,t) :- pass(X,Y,A,B,t), not goal(X,Y), gone(X+A,Y+B,t-1), may_cross(X+A,Y+B,A,B,t).

hit(X,Y,A,B,t) :- pass(X,Y,A,B,t), not goal(X,Y), may_hit(X+A,Y+B,A,B,t), not gone(X+A,Y+B,t-1).
at(X,Y,t) :- hit(X,Y,_,_,t).
gone(X+A,Y+B,t) :- hit(X,Y,A,B,t).
gone(X,Y,t) :- gone(X,Y,t-1).
won(t) :- pass(X,Y,_,_,t), goal(X,Y), may_win(t).

:- not won(t), not at(_,_,t).
:- 2 { at(X,Y,t) }.

#external query(t).
:- query(t), not won(t).
