import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Random;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Calls Weka through its public interface. Each input line holds, between tabs: a training file, a test file,
 * a seed that shuffles the training rows (0 keeps their order), a class name, and its options. Each output
 * line holds the seconds spent fitting and predicting, then each test sample's probability of the first class.
 */
public class WekaDriver {
    static Instances read(String path) throws Exception {
        try (FileReader reader = new FileReader(path)) {
            Instances data = new Instances(reader);
            data.setClassIndex(data.numAttributes() - 1);
            return data;
        }
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
        for (String job; (job = jobs.readLine()) != null; ) {
            String[] fields = job.split("\t");
            Instances train = read(fields[0]);
            Instances test = read(fields[1]);
            if (!fields[2].equals("0")) train.randomize(new Random(Long.parseLong(fields[2])));
            double[] answers = new double[test.numInstances() + 1];
            long start = System.nanoTime();
            Classifier model = Classifier.forName(fields[3], Arrays.copyOfRange(fields, 4, fields.length));
            model.buildClassifier(train);
            for (int i = 1; i < answers.length; i++) {
                answers[i] = model.distributionForInstance(test.instance(i - 1))[0];
            }
            answers[0] = (System.nanoTime() - start) / 1e9;
            System.out.println(Arrays.toString(answers));
        }
    }
}
