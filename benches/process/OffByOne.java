// Crashes only on an input of 100 cases, because it stores the answers in an int[100] from index 1.
import java.util.Scanner;

public class OffByOne {
    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        int caseCount = input.nextInt();
        int[] answers = new int[100];
        for (int number = 1; number <= caseCount; number++) {
            char[][] board = new char[8][8];
            for (int remaining = input.nextInt(); remaining > 0; remaining--) {
                String piece = input.next();
                board[piece.charAt(0) - 'A'][piece.charAt(1) - '1'] = piece.charAt(3);
            }
            for (int square = 0; square < 64; square++)
                for (int step = 0; step < 25; step++)
                    if (canCapture(board, square / 8, square % 8, step / 5 - 2, step % 5 - 2)) answers[number]++;
        }
        for (int number = 1; number <= caseCount; number++)
            System.out.println("Case #" + number + ": " + answers[number]);
    }

    static boolean canCapture(char[][] board, int row, int column, int rowStep, int columnStep) {
        char kind = board[row][column];
        int squaredLength = rowStep * rowStep + columnStep * columnStep;
        String validKinds = squaredLength == 1 ? "KQR" : squaredLength == 2 ? (rowStep == 1 ? "KQBP" : "KQB") : squaredLength == 5 ? "N" : "";
        int maxDistance = validKinds.indexOf(kind) < 0 ? 0 : "QRB".indexOf(kind) < 0 ? 1 : 7;
        for (int distance = 1; distance <= maxDistance; distance++) {
            int toRow = row + distance * rowStep, toColumn = column + distance * columnStep;
            if (toRow >= 0 && toRow < 8 && toColumn >= 0 && toColumn < 8 && board[toRow][toColumn] != 0) return true;
        }
        return false;
    }
}
