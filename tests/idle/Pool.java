// SPDX-License-Identifier: GPL-2.0
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A pool of threads, beside those of the virtual machine. */
public class Pool {
	public static void main(String[] arguments) throws Exception {
		ExecutorService pool = Executors.newFixedThreadPool(4);

		while (System.in.read() >= 0)
			System.out.println(pool.submit(() -> new byte[256 << 10].length).get());
	}
}
