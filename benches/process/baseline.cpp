// A typical contest solution with iostreams. -DFOUR_BUGS adds four independent bugs.
#include <cstring>
#include <iostream>
#include <string>

static char board[8][8];

static bool has_target(int row, int column, int row_step, int column_step, int max_distance) {
    for (int distance = 1; distance <= max_distance; distance++) {
        unsigned target_row = row + distance * row_step, target_column = column + distance * column_step;
        if (target_row > 7 || target_column > 7) return false;
        if (board[target_row][target_column]) return true;
    }
    return false;
}

static int count_captures(int row, int column) {
    // Two pawn captures, the other diagonals, the straight lines, and the knight's jumps.
    static const int ROW_STEPS[] = {1, 1, -1, -1, 0, 0, 1, -1, 1, 2, 1, 2, -1, -2, -1, -2};
    static const int COLUMN_STEPS[] = {1, -1, 1, -1, 1, -1, 0, 0, 2, 1, -2, -1, 2, 1, -2, -1};
    char kind = board[row][column];
    int first = kind == 'N' ? 8 : kind == 'R' ? 4 : 0;
    int end = kind == 'N' ? 16 : kind == 'P' ? 2 : kind == 'B' ? 4 : 8;
    int max_distance = kind == 'Q' || kind == 'R' || kind == 'B' ? 7 : 1;
#ifdef FOUR_BUGS
    if (kind == 'B') max_distance = 6;
    if (kind == 'Q' && row == 0 && column == 3) max_distance = 5;
#endif
    int count = 0;
    for (int step = first; step < end; step++)
        count += has_target(row, column, ROW_STEPS[step], COLUMN_STEPS[step], max_distance);
    return count;
}

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    long case_count;
    std::cin >> case_count;
    for (long number = 1; number <= case_count; number++) {
        int piece_count, count = 0;
        std::cin >> piece_count;
        std::memset(board, 0, sizeof board);
        std::string piece;
        for (int index = 0; index < piece_count && std::cin >> piece; index++)
            board[piece[0] - 'A'][piece[1] - '1'] = piece[3];
        for (int square = 0; square < 64; square++)
            if (board[square / 8][square % 8]) count += count_captures(square / 8, square % 8);
#ifdef FOUR_BUGS
        count -= piece_count == 64 && count > 290;
        count += piece_count < 12 && board[1][1] == 'K' && board[6][2] == 'N' && board[4][7] == 'R';
#endif
        std::cout << "Case #" << number << ": " << count << '\n';
    }
}
