// A correct solver, for trying out `onemove stress`.
#include <stdio.h>
#include <string.h>

static char board[8][8];

static int is_on_board(int row, int column) {
    return row >= 0 && row < 8 && column >= 0 && column < 8;
}

static int is_occupied(int row, int column) {
    return is_on_board(row, column) && board[row][column];
}

static int can_capture(int row, int column, int row_step, int column_step) {
    char kind = board[row][column];
    int norm = row_step * row_step + column_step * column_step;
    int max_distance = kind == 'Q' || kind == 'R' || kind == 'B' ? 7 : 1;
    int is_move = norm == 1 ? kind == 'K' || kind == 'Q' || kind == 'R'
                : norm == 2 ? kind == 'K' || kind == 'Q' || kind == 'B' || (kind == 'P' && row_step == 1)
                            : norm == 5 && kind == 'N';
    for (int distance = 1; is_move && distance <= max_distance; distance++)
        if (is_occupied(row + distance * row_step, column + distance * column_step)) return 1;
    return 0;
}

int main(void) {
    int case_count, piece_count;
    char piece[5];
    if (scanf("%d", &case_count) != 1) return 1;
    for (int number = 1; number <= case_count && scanf("%d", &piece_count) == 1; number++) {
        memset(board, 0, sizeof board);
        while (piece_count-- > 0 && scanf("%4s", piece) == 1) board[piece[0] - 'A'][piece[1] - '1'] = piece[3];
        int count = 0;
        for (int square = 0; square < 64; square++)
            for (int step = 0; step < 25 && board[square / 8][square % 8]; step++)
                count += can_capture(square / 8, square % 8, step / 5 - 2, step % 5 - 2);
        printf("Case #%d: %d\n", number, count);
    }
    return 0;
}
